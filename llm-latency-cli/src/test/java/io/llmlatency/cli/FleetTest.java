package io.llmlatency.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.Usage;
import io.llmlatency.log.CallLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reports on the logs of several processes, and on that of one with many threads. */
class FleetTest {
  @TempDir Path folder;

  @Test
  void theCallsInFlightAreCountedAcrossAllLogs() throws IOException {
    List<Object> args = new ArrayList<>(List.of("report"));
    for (int pod = 0; pod < 5; pod++) {
      int offset = pod;
      args.add(
          LoggedCalls.write(
              folder.resolve("pod-" + pod), 50, i -> LoggedCalls.call(5 * i + offset, 4_500)));
    }

    assertThat(Cli.run(args.toArray()).out()).contains("1 to 5 in flight");
  }

  @Test
  void loadThatIsOthersDoesNotTakeOverAtSomeNumberOfOurCalls() throws IOException {
    assertThat(takesOverAt(/* others= */ 0).isTextual()).isTrue();
    assertThat(takesOverAt(/* others= */ 100).isMissingNode()).isTrue();
  }

  @Test
  void aLogOfManyThreadsReplaysToTheFiguresThatItsProcessHad() throws Exception {
    Path live = folder.resolve("live.jsonl");
    Path again = folder.resolve("again.jsonl");
    ExecutorService threads = Executors.newFixedThreadPool(16);
    try (LlmLatency latency = LlmLatency.builder().listener(CallLog.open(live)).build()) {
      threads.invokeAll(
          IntStream.range(0, 2_000)
              .mapToObj(i -> Executors.callable(() -> call(latency)))
              .toList());
    } finally {
      threads.shutdown();
    }

    Cli.run("report", live, "--log", again);

    assertThat(Cli.lines(live)).hasSize(2_000).anyMatch(call -> call.has("unloaded_ms"));
    assertThat(Cli.lines(again)).zipSatisfy(Cli.lines(live), (a, b) -> assertThat(a).isEqualTo(b));
  }

  private static void call(LlmLatency latency) {
    int tokens = ThreadLocalRandom.current().nextInt(3, 12);
    CallRecorder call = latency.call("m").endpoint("llm.test:443").start();
    for (int i = 0; i < tokens; i++) {
      LockSupport.parkNanos(500_000);
      call.token();
    }
    call.usage(Usage.of(100, tokens));
    call.end();
  }

  private JsonNode takesOverAt(int others) throws IOException {
    Path log =
        LoggedCalls.write(
            folder.resolve("calls"),
            100,
            i -> {
              int own = i < 50 ? 1 : 4;
              ObjectNode call =
                  LoggedCalls.call(i, i < 50 ? 0 : 3_000).put("in_flight_at_start", own - 1);
              call.putObject("server_load").put("running", own).put("waiting", i < 50 ? 0 : others);
              return call;
            });
    return Cli.JSON
        .readTree(Cli.run("report", log, "--json", "-").out())
        .at("/load_curves/0/load_takes_over_at");
  }
}
