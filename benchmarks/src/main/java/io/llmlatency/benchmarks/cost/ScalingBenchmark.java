package io.llmlatency.benchmarks.cost;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.LlmLatency;
import io.llmlatency.benchmarks.Api;
import io.llmlatency.benchmarks.DirectRequest;
import io.llmlatency.benchmarks.SimulatedTime;
import io.llmlatency.benchmarks.cost.Tally.Variant;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.stats.Percentiles;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Calls on one thread and on two, to one endpoint, model and scenario, with percentiles kept. No
 * HTTP client takes part, so all the time is the library's. Two threads with an instance each show
 * what the machine allows.
 */
@State(Scope.Thread)
@Warmup(iterations = 10)
public class ScalingBenchmark {
  static final int CALLS = 2_000;

  /** Each thread's calls take simulated time of their own, so that no clock is shared. */
  private static final ThreadLocal<SimulatedTime> TIME =
      ThreadLocal.withInitial(SimulatedTime::new);

  private final List<byte[]> answer =
      Api.OPENAI.answer(2).stream().map(event -> event.getBytes(UTF_8)).toList();
  private final DirectRequest request = new DirectRequest("bench", "chat");
  private final ExecutorService second = Executors.newSingleThreadExecutor();
  private final LlmLatency shared = instance();
  private final LlmLatency apart = instance();
  private final List<Variant> variants =
      List.of(
          new Variant("one", 1, () -> call(shared)),
          new Variant("two", 1, () -> callBeside(shared)),
          new Variant("twoApart", 1, () -> callBeside(apart)));

  @Benchmark
  public void interleaved() throws IOException {
    Tally.sampleEach(variants);
  }

  @TearDown
  public void tearDown() {
    second.shutdown();
    shared.close();
    apart.close();
  }

  private static LlmLatency instance() {
    return LlmLatency.builder()
        .clock(InstantSource.system(), () -> TIME.get().getAsLong())
        .listener(Percentiles.create())
        .build();
  }

  private void callBeside(LlmLatency other) {
    CompletableFuture<Void> beside = CompletableFuture.runAsync(() -> call(other), second);
    call(shared);
    beside.join();
  }

  private void call(LlmLatency latency) {
    SimulatedTime time = TIME.get();
    for (int i = 0; i < CALLS; i++) {
      HttpExchange exchange = request.send(latency);
      time.skip(300_000_000);
      DirectRequest.respond(exchange, 200);
      for (byte[] event : answer) {
        exchange.awaitingBody();
        time.skip(20_000_000);
        DirectRequest.deliver(exchange, event);
      }
    }
  }
}
