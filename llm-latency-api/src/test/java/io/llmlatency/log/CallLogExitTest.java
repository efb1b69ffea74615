package io.llmlatency.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A call log lets the JVM exit. Each test runs {@link Program} in a JVM of its own. */
class CallLogExitTest {
  private static final int CALLS = 1_000;

  @TempDir Path folder;

  @Test
  void aDaemonThatKeepsCallingDoesNotKeepTheJvmAlive() throws Exception {
    Path log = folder.resolve("calls.jsonl");

    run(log.toString(), "keep calling");

    assertThat(Files.readAllLines(log)).hasSizeGreaterThanOrEqualTo(CALLS);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aBlockedDestinationDoesNotKeepTheJvmAlive() throws Exception {
    assertThat(run("/dev/stdout", "return").lines().count()).isBetween(1L, CALLS - 1L);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void closingCountsWhatABlockedDestinationDidNotTake() throws Exception {
    long written = run("/dev/stdout", "close").lines().count();

    assertThat(written).isLessThan(CALLS);
    assertThat(folder.resolve("err")).content().contains("dropped " + (CALLS - written) + ".");
  }

  /** Returns the program's output, which is a pipe that nobody reads until it has exited. */
  private String run(String log, String ending) throws IOException, InterruptedException {
    Process program =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Program.class.getName(),
                log,
                ending)
            .redirectError(folder.resolve("err").toFile())
            .start();
    try {
      assertThat(program.waitFor(1, TimeUnit.MINUTES)).as("exited").isTrue();
      return new String(program.getInputStream().readAllBytes(), UTF_8);
    } finally {
      program.destroyForcibly();
    }
  }

  static final class Program {
    private Program() {}

    public static void main(String[] args) throws IOException {
      CallRecord call =
          LlmLatency.builder()
              .build()
              .replay(
                  new Evidence(
                      CallRequest.builder(Instant.EPOCH).build(),
                      Timeline.builder().end(Duration.ofMillis(5)).build(),
                      Reply.builder().build(),
                      Set.of()));
      CallLog log = CallLog.open(Path.of(args[0]));
      for (int i = 0; i < CALLS; i++) {
        log.onCall(call);
      }
      if (args[1].equals("close")) {
        log.close();
        System.err.println("dropped " + log.droppedCount() + ".");
      } else if (args[1].equals("keep calling")) {
        Thread caller =
            new Thread(
                () -> {
                  while (true) {
                    log.onCall(call);
                    LockSupport.parkNanos(1_000_000);
                  }
                });
        caller.setDaemon(true);
        caller.start();
      }
    }
  }
}
