package io.llmlatency.otel;

import static java.util.Objects.requireNonNull;

import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.call.Rule;
import io.llmlatency.metrics.RuleSeries;
import io.llmlatency.objective.Objectives;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.metrics.BatchCallback;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Exports the state of objectives and trend alerts as metrics, which are read at each collection.
 *
 * <p>{@link OtelListener} does this for the rules of its {@code LlmLatency}. Use this class for a
 * rule that has no such listener beside it. A rule is exported once to each {@code OpenTelemetry},
 * however often that is asked for.
 */
public final class RuleMetrics implements AutoCloseable {
  /** Where each rule is exported to, held weakly. An SDK would add up two exports of a counter. */
  private static final Map<Rule<?>, Set<OpenTelemetry>> EXPORTED = new WeakHashMap<>();

  private final Runnable stop;

  private RuleMetrics(Runnable stop) {
    this.stop = stop;
  }

  /**
   * Exports, for each objective, counters of its judged and its good calls, and its target. The
   * counters start at zero, so that a backend can work out an error budget over any period.
   */
  public static RuleMetrics export(OpenTelemetry openTelemetry, Objectives objectives) {
    return export(openTelemetry, RuleSeries.of(requireNonNull(objectives, "objectives")));
  }

  /** Exports a gauge that is 1 while a phase has an alert, and 0 once it has cleared. */
  public static RuleMetrics export(OpenTelemetry openTelemetry, TrendAlerts alerts) {
    return export(openTelemetry, RuleSeries.of(requireNonNull(alerts, "alerts")));
  }

  /** Stops the export, if this started it. That is needed only if the SDK outlives the rule. */
  @Override
  public void close() {
    stop.run();
  }

  static RuleMetrics export(OpenTelemetry openTelemetry, RuleSeries series) {
    Set<OpenTelemetry> targets;
    synchronized (EXPORTED) {
      targets =
          EXPORTED.computeIfAbsent(
              series.rule(),
              unused ->
                  Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>())));
    }
    if (!targets.add(openTelemetry)) {
      return new RuleMetrics(() -> {});
    }
    BatchCallback callback =
        Instruments.observe(openTelemetry.getMeter(OtelListener.SCOPE), series);
    return new RuleMetrics(
        () -> {
          callback.close();
          targets.remove(openTelemetry);
        });
  }
}
