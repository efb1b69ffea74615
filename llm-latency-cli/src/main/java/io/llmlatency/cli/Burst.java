package io.llmlatency.cli;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.cli.io.Progress;
import io.llmlatency.cli.load.Driver;
import io.llmlatency.cli.load.Sender;
import io.llmlatency.cli.simulator.SimulatedServer;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.okhttp.OkHttpGuard;
import io.llmlatency.report.Figures;
import io.llmlatency.report.Sections;
import io.llmlatency.stats.Percentiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;

/** The demo's last part: one burst of calls, sent without and then with the queue guard. */
final class Burst {
  private Burst() {}

  /** Returns the two results as a table. The fallback is as fast as the primary, and has room. */
  static String compare(Plan.Turn burst, SimulatedServer.Capacity primary, boolean coloured)
      throws IOException, InterruptedException {
    OkHttpClient client = Sender.client(Duration.ofMinutes(1));
    AtomicInteger diverted = new AtomicInteger();
    CallListener countsDiverted =
        call ->
            call.request()
                .guardDecision()
                .filter(GuardDecision.DIVERTED::equals)
                .ifPresent(unused -> diverted.incrementAndGet());
    try (SimulatedServer fallback = SimulatedServer.start(primary.unlimited(), /* tls= */ null)) {
      Figures unguarded = send(burst, call -> {}, latency -> client);
      Figures guarded =
          send(
              burst,
              countsDiverted,
              latency -> guarded(client, latency, primary.slots(), fallback));
      String note =
          "The guard let %d calls await their first token at a time, and sent %d to a second simulated server."
              .formatted(primary.slots(), diverted.get());
      return Sections.table(
              "A burst of " + burst.batch().size() + " calls",
              List.of(
                  Map.entry("as it comes", unguarded), Map.entry("with the queue guard", guarded)))
          .withNotes(List.of(note))
          .toText(coloured);
    } finally {
      client.connectionPool().evictAll();
    }
  }

  private static OkHttpClient guarded(
      OkHttpClient client, LlmLatency latency, int maxWaiting, SimulatedServer fallback) {
    QueueGuard guard = QueueGuard.builder(latency).maxWaiting(maxWaiting).build();
    return client
        .newBuilder()
        .addInterceptor(
            OkHttpGuard.builder(guard)
                .fallbackServer(HttpUrl.get(fallback.url()), Headers.of())
                .build())
        .build();
  }

  private static Figures send(
      Plan.Turn burst, CallListener listener, Function<LlmLatency, OkHttpClient> client)
      throws InterruptedException {
    Percentiles percentiles = Percentiles.builder().wholeRun().build();
    Progress silent = new Progress(new PrintWriter(Writer.nullWriter()), Optional.empty());
    try (Driver driver = new Driver(silent, /* refusalsToStop= */ 1);
        Sender sender =
            new Sender(LlmLatency.builder().listener(percentiles).listener(listener), client)) {
      driver.run(burst, sender);
    }
    return Figures.of(percentiles.snapshot().total());
  }
}
