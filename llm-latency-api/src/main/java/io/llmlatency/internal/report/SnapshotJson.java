package io.llmlatency.internal.report;

import io.llmlatency.alert.Alert;
import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.call.Figure;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Split;
import io.llmlatency.diagnosis.Breakdown;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.diagnosis.Saving;
import io.llmlatency.objective.Compliance;
import io.llmlatency.objective.ObjectiveSnapshot;
import io.llmlatency.report.Snapshot;
import io.llmlatency.stats.Dimension;
import io.llmlatency.stats.Distribution;
import io.llmlatency.stats.PercentileSnapshot;
import io.llmlatency.stats.Summary;
import io.llmlatency.timeout.TimeoutFinding;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The JSON of each rule's results. Keys may be added, but never renamed or removed. */
public final class SnapshotJson {
  private static final int VERSION = 1;

  private SnapshotJson() {}

  public static String text(Snapshot snapshot) {
    return JsonObject.write(of(snapshot));
  }

  public static Map<String, Object> of(Snapshot snapshot) {
    return of(snapshot, Optional.of(snapshot.summary()).filter(all -> !all.isEmpty()));
  }

  /** Returns the same with other opening sentences. */
  public static Map<String, Object> of(Snapshot snapshot, Optional<List<String>> summary) {
    Optional<ObjectiveSnapshot> objectives = snapshot.objectives();
    Optional<AlertSnapshot> alerts = snapshot.alerts();
    return new JsonObject()
        .put("v", VERSION)
        .put("summary", summary)
        .put("changes", alerts.map(all -> each(all.changes(), ChangeReport::json)))
        .put("diagnosis", snapshot.diagnosis().map(SnapshotJson::diagnosis))
        .put("total", snapshot.percentiles().map(all -> figures(Figures.withRates(all.total()))))
        .put("groups", snapshot.percentiles().map(SnapshotJson::groups))
        .put("objectives", objectives.map(all -> each(all.objectives(), SnapshotJson::objective)))
        .put(
            "goodput",
            objectives.filter(all -> all.judgedCalls() > 0).map(ObjectiveSnapshot::goodput))
        .put("alerts", alerts.map(all -> each(all.alerts(), SnapshotJson::alert)))
        .put("workload_changes", alerts.map(AlertSnapshot::workloadChanges))
        .put("judged_windows", alerts.map(AlertSnapshot::judgedWindows))
        .put("floors", FloorReport.json(snapshot.floors()))
        .put("turns", snapshot.traces().flatMap(TraceReport::turnsJson))
        .put("slow_calls", snapshot.traces().map(all -> each(all.slowCalls(), TraceReport::json)))
        .put("timeouts", each(snapshot.timeouts(), SnapshotJson::timeout))
        .toMap();
  }

  static JsonObject figures(Figures figures) {
    Summary summary = figures.summary();
    Map<Figure, JsonObject> times = new EnumMap<>(Figure.class);
    for (Figure figure : figures.present()) {
      Optional<Long> estimates = Optional.of(summary.estimates(figure)).filter(count -> count > 0);
      times.put(figure, distribution(summary.of(figure)).put("estimates", estimates));
    }
    return new JsonObject()
        .put("calls", summary.calls())
        .put("outcomes", counts(Outcome.class, summary::calls))
        .put("splits", counts(Split.class, summary::calls))
        .put(
            "guard",
            Optional.of(counts(GuardDecision.class, summary::calls)).filter(all -> !all.isEmpty()))
        .put("times", times)
        .put(
            "inter_token_latency",
            Optional.of(summary.interTokenLatency())
                .filter(gaps -> gaps.count() > 0)
                .map(SnapshotJson::distribution))
        .put("shares", summary.phaseShares())
        .put("load_share", summary.load().map(LoadShare::load))
        .put("slowdown_share", figures.share(Figure.SLOWDOWN))
        .put("work_share", work(summary.load()))
        .put("work_or_load_share", workOrLoad(summary.load()))
        .put("calls_per_second", figures.callsPerSecond())
        .put("output_tokens_per_second", figures.outputTokensPerSecond());
  }

  static JsonObject distribution(Distribution values) {
    return new JsonObject()
        .put("count", values.count())
        .put("p50_ms", values.p50())
        .put("p95_ms", values.p95())
        .put("p99_ms", values.p99())
        .put("max_ms", values.max())
        .put("mean_ms", values.mean());
  }

  private static Map<Dimension, List<JsonObject>> groups(PercentileSnapshot percentiles) {
    Map<Dimension, List<JsonObject>> groups = new EnumMap<>(Dimension.class);
    for (Dimension dimension : Dimension.values()) {
      groups.put(dimension, each(Figures.by(dimension, percentiles), SnapshotJson::group));
    }
    return groups;
  }

  private static JsonObject group(Map.Entry<String, Figures> group) {
    return new JsonObject().put("name", group.getKey()).put("figures", figures(group.getValue()));
  }

  private static JsonObject diagnosis(Diagnosis diagnosis) {
    return new JsonObject()
        .put("estimated", diagnosis.estimated())
        .put("loaded", diagnosis.loaded())
        .put("typical", breakdown(diagnosis.typical()))
        .put("slowest", diagnosis.slowest().map(SnapshotJson::breakdown))
        .put(
            "server",
            diagnosis
                .server()
                .map(
                    server ->
                        new JsonObject()
                            .put("running", server.running())
                            .put("waiting", server.waiting())
                            .put("own_share", server.ownShare())))
        .put("findings", diagnosis.findings())
        .put("savings", each(diagnosis.savings(), SnapshotJson::saving));
  }

  private static JsonObject breakdown(Breakdown calls) {
    return new JsonObject()
        .put("duration_ms", calls.duration())
        .put("main_phase", calls.mainPhase())
        .put("shares", calls.shares())
        .put("load", calls.load().map(LoadShare::load))
        .put("slowdown", calls.load().map(LoadShare::slowdown))
        .put("work", work(calls.load()))
        .put("work_or_load", workOrLoad(calls.load()));
  }

  /** No known work is not the same as no work, so it is left out. */
  private static Optional<Double> work(Optional<LoadShare> shares) {
    return shares.map(LoadShare::work).filter(share -> share > 0);
  }

  private static Optional<Double> workOrLoad(Optional<LoadShare> shares) {
    return shares.map(LoadShare::workOrLoad).filter(share -> share > 0);
  }

  private static JsonObject saving(Saving saving) {
    return new JsonObject()
        .put("lever", saving.lever())
        .put("phase", saving.lever().phase())
        .put("advised", saving.advised())
        .put("p50_ms", saving.p50())
        .put("p95_ms", saving.p95())
        .put("text", saving.text());
  }

  private static JsonObject objective(Compliance result) {
    return new JsonObject()
        .put("objective", result.objective())
        .put("status", result.status())
        .put("target", result.objective().target())
        .put("compliance", result.share())
        .put("observed_ms", result.observed())
        .put("good", result.good())
        .put("slow", result.slow())
        .put("failed", result.failed())
        .put("unmeasured", result.unmeasured())
        .put("retried_attempts", result.retriedAttempts())
        .put("enough_calls", result.hasEnoughCalls());
  }

  private static JsonObject alert(Alert alert) {
    return new JsonObject()
        .put("phase", alert.phase())
        .put("cause", alert.cause())
        .put("estimated", alert.estimated())
        .put("measured", alert.measured())
        .put("scenario", alert.traffic().scenario())
        .put("endpoint", alert.traffic().endpoint())
        .put("model", alert.traffic().model())
        .put("statistic", alert.statistic())
        .put("baseline_ms", alert.baseline())
        .put("current_ms", alert.current())
        .put("slowdown_ms", alert.slowdown())
        .put("started_at", alert.startedAt())
        .put("cleared_at", alert.clearedAt())
        .put("text", alert.toString());
  }

  private static JsonObject timeout(TimeoutFinding finding) {
    return new JsonObject()
        .put("hop", finding.hop())
        .put("kind", finding.kind())
        .put("severity", finding.severity())
        .put("scenario", finding.scenario())
        .put("limit_kind", finding.limitKind())
        .put("limit_ms", finding.limit())
        .put("needed_ms", finding.needed())
        .put("basis", finding.basis())
        .put("share_at_risk", finding.shareAtRisk())
        .put("suggested_ms", finding.suggested())
        .put("current", finding.isCurrent())
        .put("text", finding.message());
  }

  private static <T> List<JsonObject> each(List<T> values, Function<T, JsonObject> toJson) {
    return values.stream().map(toJson).toList();
  }

  private static <E extends Enum<E>> Map<E, Long> counts(Class<E> type, Function<E, Long> count) {
    Map<E, Long> counts = new EnumMap<>(type);
    EnumSet.allOf(type).forEach(constant -> counts.put(constant, count.apply(constant)));
    counts.values().removeIf(calls -> calls == 0);
    return counts;
  }
}
