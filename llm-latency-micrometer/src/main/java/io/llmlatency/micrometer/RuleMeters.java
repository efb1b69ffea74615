package io.llmlatency.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toSet;

import io.llmlatency.call.ListenerContext;
import io.llmlatency.internal.metrics.RuleSeries;
import io.llmlatency.internal.metrics.Series;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Keeps a meter registered for each series of the rules. Micrometer never asks which series exist,
 * so they are looked for shortly after a call, off the caller's thread. Thread-safe.
 */
final class RuleMeters {
  /** Long enough for one reading of the rules to serve a whole scrape. */
  private static final long MAX_AGE_NANOS = Duration.ofMillis(500).toNanos();

  private static final Executor SOON =
      CompletableFuture.delayedExecutor(MAX_AGE_NANOS, NANOSECONDS);

  private final MeterRegistry registry;
  private final ListenerContext context;
  private final Map<Series, Meter> registered = new ConcurrentHashMap<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private volatile List<RuleSeries> rules;
  private volatile Reading latest = new Reading(0, Map.of());

  private record Reading(long nanos, Map<Series, Double> values) {}

  RuleMeters(MeterRegistry registry, List<RuleSeries> rules, ListenerContext context) {
    this.registry = registry;
    this.rules = rules;
    this.context = context;
  }

  /** Adds a meter for each new series, and removes those of series that are gone. */
  synchronized void register() {
    Set<Series> current = read().keySet();
    // Instances that overlap share the meters of equal series, which the first to close removes.
    Set<Meter.Id> present = registry.getMeters().stream().map(Meter::getId).collect(toSet());
    for (Series series : current) {
      Meter meter = registered.get(series);
      if (meter == null || !present.contains(meter.getId())) {
        registered.put(series, Meters.observe(registry, series, this, self -> self.value(series)));
      }
    }
    registered.forEach(
        (series, meter) -> {
          if (!current.contains(series)) {
            registry.remove(meter);
            registered.remove(series);
          }
        });
  }

  /** Removes the meters for good. Micrometer would give them to the next instance otherwise. */
  synchronized void close() {
    rules = List.of();
    register();
  }

  void registerSoon() {
    if (scheduled.compareAndSet(false, true)) {
      SOON.execute(
          () -> {
            scheduled.set(false);
            context.runCallbacks(List.of(this), RuleMeters::register);
          });
    }
  }

  private double value(Series series) {
    Reading reading = latest;
    Map<Series, Double> values = reading.values();
    if (System.nanoTime() - reading.nanos() > MAX_AGE_NANOS) {
      values = read();
      if (!values.keySet().equals(registered.keySet())) {
        registerSoon(); // The passing of time can raise an alert too.
      }
    }
    return values.getOrDefault(series, Double.NaN);
  }

  private Map<Series, Double> read() {
    Map<Series, Double> values = new HashMap<>();
    rules.forEach(rule -> values.putAll(rule.read()));
    latest = new Reading(System.nanoTime(), values);
    return values;
  }
}
