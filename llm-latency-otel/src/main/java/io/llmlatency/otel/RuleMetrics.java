package io.llmlatency.otel;

import static java.util.Objects.requireNonNull;

import io.llmlatency.alert.Alert;
import io.llmlatency.alert.Traffic;
import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.call.Rule;
import io.llmlatency.objective.Compliance;
import io.llmlatency.objective.Objective;
import io.llmlatency.objective.Objectives;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableDoubleMeasurement;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Exports the state of objectives and trend alerts as metrics, which are read at each collection.
 *
 * <p>{@link OtelListener} does this for the rules of its {@code LlmLatency}. Use this class for a
 * rule that has no such listener beside it. A rule is exported once to each {@code OpenTelemetry},
 * however often that is asked for.
 */
public final class RuleMetrics implements AutoCloseable {
  private static final AttributeKey<String> OBJECTIVE =
      AttributeKey.stringKey("llm.latency.objective");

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
    return exportOnce(
        openTelemetry,
        requireNonNull(objectives, "objectives"),
        meter -> observe(meter, objectives));
  }

  /** Exports a gauge that is 1 while a phase has an alert, and 0 once it has cleared. */
  public static RuleMetrics export(OpenTelemetry openTelemetry, TrendAlerts alerts) {
    return exportOnce(
        openTelemetry, requireNonNull(alerts, "alerts"), meter -> observe(meter, alerts));
  }

  /** Stops the export, if this started it. That is needed only if the SDK outlives the rule. */
  @Override
  public void close() {
    stop.run();
  }

  private static RuleMetrics exportOnce(
      OpenTelemetry openTelemetry, Rule<?> rule, Function<Meter, BatchCallback> start) {
    Set<OpenTelemetry> targets;
    synchronized (EXPORTED) {
      targets =
          EXPORTED.computeIfAbsent(
              rule,
              unused ->
                  Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>())));
    }
    if (!targets.add(openTelemetry)) {
      return new RuleMetrics(() -> {});
    }
    BatchCallback callback = start.apply(openTelemetry.getMeter(OtelListener.SCOPE));
    return new RuleMetrics(
        () -> {
          callback.close();
          targets.remove(openTelemetry);
        });
  }

  private static BatchCallback observe(Meter meter, Objectives objectives) {
    ObservableLongMeasurement calls = counter(meter, "calls", "Calls that an objective judged");
    ObservableLongMeasurement good = counter(meter, "good", "Calls within an objective's limit");
    ObservableDoubleMeasurement target =
        meter
            .gaugeBuilder("llm.latency.objective.target")
            .setDescription("The share of calls that must be within an objective's limit")
            .buildObserver();
    // A retry retracts the failure before it, but a counter that fell would look like a restart.
    Map<Objective, Long> mostJudged = new ConcurrentHashMap<>();
    Runnable read =
        () -> {
          for (Compliance each : objectives.wholeRun().objectives()) {
            Attributes attributes = attributes(each.objective());
            calls.record(mostJudged.merge(each.objective(), each.judged(), Math::max), attributes);
            good.record(each.good(), attributes);
            target.record(each.objective().target(), attributes);
          }
        };
    return meter.batchCallback(read, calls, good, target);
  }

  private static BatchCallback observe(Meter meter, TrendAlerts alerts) {
    ObservableLongMeasurement active =
        meter
            .gaugeBuilder("llm.latency.alert.active")
            .setDescription("Whether a phase is slower than its baseline")
            .ofLongs()
            .buildObserver();
    Runnable read =
        () -> {
          Map<Attributes, Long> states = new HashMap<>();
          for (Alert alert : alerts.snapshot().alerts()) {
            states.merge(attributes(alert), alert.isActive() ? 1L : 0L, Math::max);
          }
          states.forEach((attributes, state) -> active.record(state, attributes));
        };
    return meter.batchCallback(read, active);
  }

  private static ObservableLongMeasurement counter(Meter meter, String name, String description) {
    return meter
        .counterBuilder("llm.latency.objective." + name)
        .setDescription(description)
        .setUnit("{call}")
        .buildObserver();
  }

  private static Attributes attributes(Objective objective) {
    AttributesBuilder attributes = Attributes.builder().put(OBJECTIVE, objective.toString());
    objective.scenario().ifPresent(scenario -> attributes.put(Keys.SCENARIO, scenario));
    return attributes.build();
  }

  private static Attributes attributes(Alert alert) {
    Traffic traffic = alert.traffic();
    AttributesBuilder attributes =
        Attributes.builder()
            .put(Keys.SCENARIO, traffic.scenario())
            .put(Keys.PHASE, Keys.spell(alert.phase()));
    traffic.model().ifPresent(model -> attributes.put(Keys.REQUEST_MODEL, model));
    traffic
        .endpoint()
        .map(Server::of)
        .ifPresent(
            server ->
                attributes
                    .put(Keys.SERVER_ADDRESS, server.address())
                    .put(Keys.SERVER_PORT, server.port()));
    return attributes.build();
  }
}
