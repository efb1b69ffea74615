package io.llmlatency.benchmarks.cost;

import io.llmlatency.LlmLatency;
import io.llmlatency.benchmarks.Api;
import io.llmlatency.benchmarks.MemoryServer;
import io.llmlatency.benchmarks.SimulatedTime;
import io.llmlatency.benchmarks.Telemetry;
import io.llmlatency.call.Evidence;
import io.llmlatency.okhttp.OkHttpLatency;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import java.io.IOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import okhttp3.OkHttpClient;

/**
 * Prints the calling thread's CPU time for what happens too seldom to be compiled, and so is not
 * for JMH. Each figure needs a new JVM, and has the starter's set-up.
 */
public final class RareCosts {
  private static final int READINGS = 11;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final OpenTelemetrySdk spans = Telemetry.recording();

  private RareCosts() {}

  /** Takes {@code bare} or {@code measured} for a first call, or counts of calls and models. */
  public static void main(String[] args) throws IOException {
    if (args.length == 1) {
      new RareCosts().firstCall(args[0].equals("measured"));
    } else {
      new RareCosts().readings(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
    }
  }

  private void firstCall(boolean measured) throws IOException {
    SimulatedTime time = new SimulatedTime();
    OkHttpClient client = MemoryServer.streaming(Api.OPENAI.answer(50), time).client();
    if (measured) {
      LlmLatency latency = Telemetry.asInStarter(meters, spans).clock(time, time).build();
      client = OkHttpLatency.create(latency).instrument(client);
    }
    System.out.println(millis(new Chat(client, Api.OPENAI, "Why is the sky blue?")::complete));
  }

  private void readings(int calls, int models) throws IOException {
    AtomicReference<Instant> now = new AtomicReference<>(Traffic.START);
    Supplier<Evidence> traffic = Traffic.busy(models);
    try (LlmLatency latency =
        Telemetry.asInStarter(meters, spans)
            .objectives("ttft.p95<1s")
            .clock(now::get, System::nanoTime)
            .build()) {
      List<Tally.Work> readings =
          List.of(
              latency::snapshot,
              () -> Writer.nullWriter().write(latency.snapshot().toString()),
              meters::scrape);
      double[][] millis = new double[readings.size()][READINGS];
      for (int round = 0; round < READINGS; round++) {
        // Calls come between readings, so that no cache answers them.
        for (int i = 0; i < (round == 0 ? calls : 100); i++) {
          now.set(latency.replay(traffic.get()).request().startedAt());
        }
        for (int kind = 0; kind < readings.size(); kind++) {
          millis[kind][round] = millis(readings.get(kind));
        }
      }
      System.out.printf(
          Locale.ROOT,
          "After %,d calls to %d models: a snapshot %s, with its text %s, a scrape of %,d lines %s%n",
          calls,
          models,
          firstAndLater(millis[0]),
          firstAndLater(millis[1]),
          meters.scrape().lines().count(),
          firstAndLater(millis[2]));
    }
  }

  private static String firstAndLater(double[] millis) {
    double usual = Tally.median(DoubleStream.of(millis));
    return String.format(Locale.ROOT, "%.1f ms (the first %.0f)", usual, millis[0]);
  }

  private static double millis(Tally.Work work) throws IOException {
    long start = THREADS.getCurrentThreadCpuTime();
    work.run();
    return (double) (THREADS.getCurrentThreadCpuTime() - start) / 1e6;
  }
}
