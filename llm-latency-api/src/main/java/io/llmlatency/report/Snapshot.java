package io.llmlatency.report;

import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.alert.Change;
import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.call.CallListener;
import io.llmlatency.diagnosis.Conclusion;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.floor.Floors;
import io.llmlatency.internal.metrics.ServerState;
import io.llmlatency.internal.report.Opening;
import io.llmlatency.internal.report.Sections;
import io.llmlatency.internal.report.SnapshotJson;
import io.llmlatency.internal.report.TurnAdvice;
import io.llmlatency.objective.ObjectiveSnapshot;
import io.llmlatency.objective.Objectives;
import io.llmlatency.stats.PercentileSnapshot;
import io.llmlatency.stats.Percentiles;
import io.llmlatency.timeout.TimeoutCheck;
import io.llmlatency.timeout.TimeoutFinding;
import io.llmlatency.trace.TraceSnapshot;
import io.llmlatency.trace.Traces;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What all the rules say at one moment. Immutable.
 *
 * <pre>{@code
 * LlmLatency latency = LlmLatency.builder().defaultRules().objectives("ttft.p95<1.5s").build();
 * ...
 * System.out.println(latency.snapshot());
 * }</pre>
 *
 * <p>Each part covers its own rule's window, and is absent if there is no such rule. A rule is a
 * thread-safe listener with a {@code snapshot()}, which changes nothing. It starts no thread, and
 * dates a call by its end, so a log replays to the same result. It reads the clock of its {@code
 * LlmLatency}, unless its builder was given another.
 */
public final class Snapshot {
  private final Optional<PercentileSnapshot> percentiles;
  private final Optional<ObjectiveSnapshot> objectives;
  private final Optional<AlertSnapshot> alerts;

  private final List<TimeoutFinding> timeouts;
  private final Optional<Diagnosis> diagnosis;
  private final Optional<Conclusion> conclusion;
  private final Optional<TraceSnapshot> traces;
  private final Floors floors;

  private Snapshot(List<? extends CallListener> rules) {
    this.percentiles = first(rules, Percentiles.class).map(Percentiles::snapshot);
    this.objectives = first(rules, Objectives.class).map(Objectives::snapshot);
    this.alerts = first(rules, TrendAlerts.class).map(TrendAlerts::snapshot);
    this.timeouts = first(rules, TimeoutCheck.class).map(TimeoutCheck::snapshot).orElse(List.of());
    this.traces = first(rules, Traces.class).map(Traces::snapshot);
    this.diagnosis =
        first(rules, Diagnoser.class)
            .flatMap(Diagnoser::snapshot)
            .map(
                calls ->
                    TurnAdvice.wholeTurns(traces)
                        .map(all -> new TurnAdvice(all, calls).diagnosis())
                        .orElse(calls));
    this.conclusion =
        diagnosis
            .map(Diagnosis::conclusion)
            .or(() -> first(rules, Diagnoser.class).flatMap(Diagnoser::failures));
    this.floors =
        first(rules, ServerState.class).map(ServerState::snapshot).orElse(new Floors(Map.of()));
  }

  /** Reads the first rule of each kind among these listeners. */
  public static Snapshot of(List<? extends CallListener> rules) {
    return new Snapshot(rules);
  }

  /**
   * The answer in at most three sentences: how long users wait, the cause, and what to do. Empty
   * without a diagnosis or a failed call.
   */
  public List<String> summary() {
    return Opening.of(this).sentences();
  }

  /**
   * The diagnosis's conclusion or, if no call succeeded, why calls fail. The {@link #summary} may
   * name a timeout in its place.
   */
  public Optional<Conclusion> conclusion() {
    return conclusion;
  }

  /** What is worse than the alerts' baseline, the worst first. */
  public List<Change> changes() {
    return alerts.map(AlertSnapshot::changes).orElse(List.of());
  }

  /** The percentiles of each figure, in total and by group. */
  public Optional<PercentileSnapshot> percentiles() {
    return percentiles;
  }

  /** The result of each objective. */
  public Optional<ObjectiveSnapshot> objectives() {
    return objectives;
  }

  /** The phases that are or were slower than their baseline. */
  public Optional<AlertSnapshot> alerts() {
    return alerts;
  }

  /** The timeouts that do not fit the calls, the most severe first. */
  public List<TimeoutFinding> timeouts() {
    return timeouts;
  }

  /**
   * Where the time goes, and what would shorten turns or calls. Also absent if no call succeeded.
   */
  public Optional<Diagnosis> diagnosis() {
    return diagnosis;
  }

  /** Turns of several calls, and slow calls' traces. */
  public Optional<TraceSnapshot> traces() {
    return traces;
  }

  /** The floor that each model's latest call was read against. */
  public Floors floors() {
    return floors;
  }

  /**
   * Returns the snapshot as a JSON object, with the keys of the command line's {@code report
   * --json}. Times are in milliseconds, shares are from 0 to 1, and an absent value is left out.
   */
  public String toJson() {
    return SnapshotJson.text(this);
  }

  /** Returns the same as new maps, lists, strings, numbers and booleans, for any JSON library. */
  public Map<String, Object> toMap() {
    return SnapshotJson.of(this);
  }

  /** Returns the report as text, on several lines. It begins with the {@link #summary}. */
  @Override
  public String toString() {
    return Sections.text(this);
  }

  private static <R> Optional<R> first(List<? extends CallListener> rules, Class<R> kind) {
    return rules.stream().filter(kind::isInstance).findFirst().map(kind::cast);
  }
}
