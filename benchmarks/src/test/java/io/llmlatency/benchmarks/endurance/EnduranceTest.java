package io.llmlatency.benchmarks.endurance;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.condition.OS;

/** The short form of each trial. A trial throws when one of its checks fails. */
@Timeout(120)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class EnduranceTest {
  /** First, before other trials' clients can start threads of their own. */
  @Test
  @Order(1)
  void closingFlushesTheLogAndLeavesNoThread() throws Exception {
    assertThat(Closing.run(500)).startsWith("all 500 calls");
  }

  @Test
  void manyCallsAndNamesKeepMemoryFlat() throws Exception {
    assertThat(ManyCalls.run(40_000, 10_000)).contains("ABANDONED");
  }

  @Test
  void aLongStreamKeepsMemoryFlat() throws Exception {
    assertThat(LongStream.run(80 << 20)).startsWith("80 MB");
  }

  @Test
  void aLargeUploadKeepsMemoryFlat() throws Exception {
    assertThat(LargeUpload.run(20 << 20)).startsWith("20 MB");
  }

  @Test
  void manyStreamsAtOnceEachEndOnce() throws Exception {
    assertThat(ManyStreams.onPlatformThreads(100)).startsWith("100 streams");
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void virtualThreadsAreNotPinned() throws Exception {
    assertThat(ManyStreams.onVirtualThreads(100)).contains("none pinned");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void brokenSurroundingsHarmNoCall() throws Exception {
    assertThat(BrokenSurroundings.run(200)).contains("200 faults and 200 dropped lines");
  }
}
