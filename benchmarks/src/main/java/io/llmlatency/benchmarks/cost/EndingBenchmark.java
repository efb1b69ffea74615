package io.llmlatency.benchmarks.cost;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.LlmLatency;
import io.llmlatency.benchmarks.Api;
import io.llmlatency.benchmarks.DirectRequest;
import io.llmlatency.benchmarks.SimulatedTime;
import io.llmlatency.benchmarks.Telemetry;
import io.llmlatency.http.HttpExchange;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The CPU time that the caller's thread spends on ending a call, with the starter's listeners. */
@State(Scope.Thread)
@Warmup(iterations = 10)
public class EndingBenchmark {
  private static final int CALLS = 5_000;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final SimulatedTime time = new SimulatedTime();
  private final LlmLatency latency = Telemetry.asInStarter().clock(time, time).build();
  private final DirectRequest request = new DirectRequest("bench", "chat");
  private final SplittableRandom random = new SplittableRandom(1);
  private final List<byte[]> answer =
      Api.OPENAI.answer(12).stream().map(event -> event.getBytes(UTF_8)).toList();

  @Benchmark
  public void ends() {
    long[] nanos = new long[CALLS];
    Arrays.setAll(nanos, unused -> call());
    Arrays.sort(nanos);
    Tally.add("median.ns", (double) nanos[CALLS / 2]);
    Tally.add("rare.ns", (double) nanos[CALLS - CALLS / 1_000 - 1]);
  }

  private long call() {
    HttpExchange exchange = request.send(latency);
    time.skip(random.nextLong(200_000_000, 400_000_000));
    DirectRequest.respond(exchange, 200);
    for (byte[] event : answer.subList(0, answer.size() - 1)) {
      exchange.awaitingBody();
      time.skip(random.nextLong(10_000_000, 30_000_000));
      DirectRequest.deliver(exchange, event);
    }
    // A real call leaves other threads the time to finish what the last one began.
    LockSupport.parkNanos(100_000);
    long start = THREADS.getCurrentThreadCpuTime();
    DirectRequest.deliver(exchange, answer.get(answer.size() - 1));
    exchange.bodyEnded();
    return THREADS.getCurrentThreadCpuTime() - start;
  }
}
