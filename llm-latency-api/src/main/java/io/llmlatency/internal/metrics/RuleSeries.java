package io.llmlatency.internal.metrics;

import io.llmlatency.alert.Alert;
import io.llmlatency.alert.Traffic;
import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.objective.Compliance;
import io.llmlatency.objective.Objective;
import io.llmlatency.objective.Objectives;
import io.llmlatency.timeout.Hop;
import io.llmlatency.timeout.TimeoutCheck;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A rule's state as gauges and running totals, which a backend reads when it collects. */
public final class RuleSeries {
  private final CallListener rule;
  private final List<Metric> metrics;
  private final Consumer<Map<Series, Double>> reader;

  private RuleSeries(
      CallListener rule, List<Metric> metrics, Consumer<Map<Series, Double>> reader) {
    this.rule = rule;
    this.metrics = metrics;
    this.reader = reader;
  }

  /** Returns the series of each rule that has any, with at most so many scenarios by name. */
  public static List<RuleSeries> ofAll(ListenerContext context, int maxNames) {
    List<RuleSeries> all = new ArrayList<>();
    context.listeners(Objectives.class).forEach(rule -> all.add(of(rule)));
    context.listeners(TrendAlerts.class).forEach(rule -> all.add(of(rule)));
    context.listeners(TimeoutCheck.class).stream()
        .findFirst()
        .ifPresent(rule -> all.add(of(rule, new CappedNames(maxNames))));
    for (ServerState rule : context.listeners(ServerState.class)) {
      ServerGauges gauges = new ServerGauges(rule, context.clock(), maxNames);
      all.add(new RuleSeries(rule, ServerGauges.METRICS, gauges::read));
    }
    return all;
  }

  /**
   * Returns, for each objective, counters of its judged and its good calls, and its target. The
   * counters start at zero, so that a backend can work out an error budget over any period.
   */
  public static RuleSeries of(Objectives objectives) {
    // A retry retracts the failure before it, but a counter that fell would look like a restart.
    Map<Objective, Long> mostJudged = new ConcurrentHashMap<>();
    return new RuleSeries(
        objectives,
        List.of(Catalog.OBJECTIVE_CALLS, Catalog.OBJECTIVE_GOOD, Catalog.OBJECTIVE_TARGET),
        values -> {
          for (Compliance each : objectives.wholeRun().objectives()) {
            Objective objective = each.objective();
            Map<String, Object> labels = new HashMap<>();
            labels.put(Labels.OBJECTIVE, objective.toString());
            objective.scenario().ifPresent(scenario -> labels.put(Labels.SCENARIO, scenario));
            long judged = mostJudged.merge(objective, each.judged(), Math::max);
            values.put(new Series(Catalog.OBJECTIVE_CALLS, labels), (double) judged);
            values.put(new Series(Catalog.OBJECTIVE_GOOD, labels), (double) each.good());
            values.put(new Series(Catalog.OBJECTIVE_TARGET, labels), objective.target());
          }
        });
  }

  /** Returns a gauge that is 1 while a phase has an alert, and 0 once it has cleared. */
  public static RuleSeries of(TrendAlerts alerts) {
    return new RuleSeries(
        alerts,
        List.of(Catalog.ALERT_ACTIVE),
        values -> {
          for (Alert alert : alerts.snapshot().alerts()) {
            Series series = new Series(Catalog.ALERT_ACTIVE, labels(alert));
            values.merge(series, alert.isActive() ? 1.0 : 0.0, Math::max);
          }
        });
  }

  /** Scenarios that share the overflow name show the least headroom among them. */
  private static RuleSeries of(TimeoutCheck check, CappedNames scenarios) {
    return new RuleSeries(
        check,
        List.of(Catalog.TIMEOUT_HEADROOM),
        values -> {
          for (Map.Entry<Hop, Duration> headroom : check.headroom().entrySet()) {
            Hop hop = headroom.getKey();
            Map<String, Object> labels =
                Map.of(
                    Labels.SCENARIO, scenarios.admit(hop.scenario().orElseThrow()),
                    Labels.TIMEOUT_HOP, hop.name(),
                    Labels.TIMEOUT_KIND, Formats.label(hop.kind()));
            Series series = new Series(Catalog.TIMEOUT_HEADROOM, labels);
            values.merge(series, CallMetrics.seconds(headroom.getValue()), Math::min);
          }
        });
  }

  /** Returns the rule that is read. */
  public CallListener rule() {
    return rule;
  }

  /** Returns the metrics that {@link #read} can give. */
  public List<Metric> metrics() {
    return metrics;
  }

  /** Returns the series that exist now, with their values. Thread-safe. */
  public Map<Series, Double> read() {
    Map<Series, Double> values = new HashMap<>();
    reader.accept(values);
    return values;
  }

  private static Map<String, Object> labels(Alert alert) {
    Traffic traffic = alert.traffic();
    Map<String, Object> labels = new HashMap<>();
    labels.put(Labels.SCENARIO, traffic.scenario());
    labels.put(Labels.PHASE, Formats.label(alert.phase()));
    traffic.model().ifPresent(model -> labels.put(Labels.REQUEST_MODEL, model));
    traffic.endpoint().map(Labels::ofEndpoint).ifPresent(labels::putAll);
    return labels;
  }
}
