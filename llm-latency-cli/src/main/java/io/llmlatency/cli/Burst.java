package io.llmlatency.cli;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.cli.io.StatusLine;
import io.llmlatency.cli.load.Driver;
import io.llmlatency.cli.load.Progress;
import io.llmlatency.cli.load.Sender;
import io.llmlatency.cli.load.SimulatedServer;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.floor.Floors;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.internal.report.Figures;
import io.llmlatency.internal.report.GroupTables;
import io.llmlatency.internal.text.Section;
import io.llmlatency.okhttp.OkHttpGuard;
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
  static Section compare(Plan.Turn burst, SimulatedServer.Capacity primary, Floors floors)
      throws IOException, InterruptedException {
    OkHttpClient client = Sender.client(Duration.ofMinutes(1));
    AtomicInteger diverted = new AtomicInteger();
    CallListener countsDiverted =
        call ->
            diverted.addAndGet(
                call.request().guardDecision().equals(Optional.of(GuardDecision.DIVERTED)) ? 1 : 0);
    try (SimulatedServer fallback = SimulatedServer.start(primary.unlimited(), /* tls= */ null)) {
      Figures unguarded = send(burst, LlmLatency.builder().floors(floors), latency -> client);
      Figures guarded =
          send(
              burst,
              LlmLatency.builder().floors(floors).listener(countsDiverted),
              latency -> guarded(client, latency, primary.slots(), fallback));
      String note =
          "The guard let %d calls await their first token at a time, and sent %d to a second simulated server."
              .formatted(primary.slots(), diverted.get());
      return GroupTables.of(
              "A burst of " + burst.batch().size() + " calls",
              List.of(
                  Map.entry("as it comes", unguarded), Map.entry("with the queue guard", guarded)))
          .withNotes(List.of(note));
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
      Plan.Turn burst, LlmLatency.Builder library, Function<LlmLatency, OkHttpClient> client)
      throws InterruptedException {
    Percentiles percentiles = Percentiles.builder().wholeRun().build();
    StatusLine nowhere = new StatusLine(new PrintWriter(Writer.nullWriter()), false);
    Progress silent = new Progress(nowhere, Optional.empty());
    try (Driver driver = new Driver(silent, /* refusalsToStop= */ 1);
        Sender sender = new Sender(library.listener(percentiles), client)) {
      driver.run(burst, sender);
    }
    return Figures.of(percentiles.snapshot().total());
  }
}
