package io.llmlatency.wire;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;

class EveryFormatTest {
  @ParameterizedTest
  @EnumSource
  void readsTokensUsageAndEnding(Sample sample) {
    CallRecord call = sample.play();

    assertThat(call.outcome()).isEqualTo(Outcome.OK);
    assertThat(call.request().model()).contains("m");
    assertThat(call.timeline().firstToken()).contains(ofMillis(200));
    assertThat(call.timeline().firstAnswer()).contains(ofMillis(200));
    assertThat(call.timeline().lastToken()).contains(ofMillis(400));
    assertThat(call.reply().outputChunks()).contains(3L);
    assertThat(call.reply().usage().inputTokens()).contains(30L);
    assertThat(call.reply().usage().outputTokens()).contains(5L);
    assertThat(call.reply().finishReason()).isPresent();
    assertThat(call.timePerOutputToken()).contains(ofMillis(50));
    assertThat(call.flags()).doesNotContain(Flag.UNREADABLE);
  }

  @ParameterizedTest
  @EnumSource(
      mode = Mode.EXCLUDE,
      names = {"GEMINI", "DASHSCOPE"})
  void endsAtTheTerminalEventNotAtTheFinishReason(Sample sample) {
    assertThat(sample.play().duration()).isEqualTo(ofMillis(100L * sample.events.size()));
  }

  @ParameterizedTest
  @EnumSource
  void bodyThatStopsEarlyIsTruncated(Sample sample) {
    byte[] next = sample.framing.frame(sample.events.get(2));
    CallRecord call =
        sample
            .open()
            .events(sample.events.get(0), sample.events.get(1))
            .bytes(next, 0, next.length / 2)
            .end();

    assertThat(call.outcome()).isEqualTo(Outcome.TRUNCATED);
    assertThat(call.timeline().firstToken()).contains(ofMillis(200));
    assertThat(call.flags()).doesNotContain(Flag.UNREADABLE);
  }

  @ParameterizedTest
  @EnumSource
  void gzipFlushedPerEventReadsTheSame(Sample sample) throws IOException {
    Playback playback = sample.open("Content-Encoding", "gzip");
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(compressed, /* syncFlush= */ true)) {
      for (String event : sample.events) {
        gzip.write(sample.framing.frame(event));
        gzip.flush();
        playback.tick();
        for (byte b : compressed.toByteArray()) {
          playback.bytes(new byte[] {b});
        }
        compressed.reset();
      }
    }

    assertThat(playback.bytes(compressed.toByteArray()).end()).isEqualTo(sample.play());
  }

  /** InvokeModel is left out: each of its events has to be decoded from base64. */
  @ParameterizedTest
  @EnumSource(
      mode = Mode.EXCLUDE,
      names = {"BEDROCK_CLAUDE", "BEDROCK_NOVA"})
  void chunksInMidStreamAllocateNothing(Sample sample) {
    byte[][] chunks = new byte[2_000][];
    Arrays.setAll(chunks, i -> sample.framing.frame(sample.chunk("wörd\\n" + i, i)));
    Playback playback = sample.open();
    Arrays.stream(chunks).limit(100).forEach(chunk -> playback.tick().bytes(chunk));
    ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    long before = thread.getCurrentThreadAllocatedBytes();
    for (byte[] chunk : chunks) {
      playback.tick().bytes(chunk);
    }
    long allocated = thread.getCurrentThreadAllocatedBytes() - before;

    assertThat(allocated)
        .as("less than the smallest object a chunk")
        .isLessThan(8L * chunks.length);
    assertThat(playback.end().reply().outputChunks()).contains(2_100L);
  }
}
