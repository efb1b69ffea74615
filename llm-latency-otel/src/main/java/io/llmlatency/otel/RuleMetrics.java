package io.llmlatency.otel;

import static java.util.Objects.requireNonNull;

import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.internal.metrics.RuleSeries;
import io.llmlatency.objective.Objectives;
import io.opentelemetry.api.OpenTelemetry;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Exports the state of objectives and trend alerts as metrics, which are read at each collection.
 *
 * <p>{@link OtelListener} does this for the rules of its {@code LlmLatency}. Use this class for a
 * rule that has no such listener beside it. A rule is exported once to each {@code OpenTelemetry},
 * however often that is asked for.
 */
public final class RuleMetrics implements AutoCloseable {
  private final RuleExport export;
  private final AtomicBoolean closed = new AtomicBoolean();

  private RuleMetrics(OpenTelemetry openTelemetry, RuleSeries series) {
    this.export = RuleExport.start(openTelemetry, series);
  }

  /**
   * Exports, for each objective, counters of its judged and its good calls, and its target. The
   * counters start at zero, so that a backend can work out an error budget over any period.
   */
  public static RuleMetrics export(OpenTelemetry openTelemetry, Objectives objectives) {
    return new RuleMetrics(openTelemetry, RuleSeries.of(requireNonNull(objectives, "objectives")));
  }

  /** Exports a gauge that is 1 while a phase has an alert, and 0 once it has cleared. */
  public static RuleMetrics export(OpenTelemetry openTelemetry, TrendAlerts alerts) {
    return new RuleMetrics(openTelemetry, RuleSeries.of(requireNonNull(alerts, "alerts")));
  }

  /**
   * Stops the export, unless a listener or another of these still wants it. Values that have not
   * been collected go out once more. This is needed only if the SDK outlives the rule.
   */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      export.stop();
    }
  }
}
