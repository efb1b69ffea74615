package io.llmlatency.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.llmlatency.internal.metrics.Metric;
import io.llmlatency.internal.metrics.Series;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Makes Micrometer's meters for the library's metrics. */
final class Meters {
  private Meters() {}

  /** Returns a histogram or a counter. */
  static ObjDoubleConsumer<@Nullable Void> bind(MeterRegistry registry, Series series) {
    Metric metric = series.metric();
    if (metric.kind() == Metric.Kind.COUNTER) {
      Counter counter =
          Counter.builder(metric.name())
              .description(metric.description())
              .tags(tags(series))
              .register(registry);
      return (exemplar, value) -> counter.increment(value);
    }
    // A distribution summary would round a time up to whole seconds before it chose the bucket.
    if (metric.isTime()) {
      Timer timer =
          Timer.builder(metric.name())
              .description(metric.description())
              .tags(tags(series))
              .serviceLevelObjectives(
                  metric.buckets().stream()
                      .map(Meters::nanos)
                      .map(Duration::ofNanos)
                      .toArray(Duration[]::new))
              .register(registry);
      return (exemplar, value) -> timer.record(nanos(value), NANOSECONDS);
    }
    DistributionSummary summary =
        DistributionSummary.builder(metric.name())
            .description(metric.description())
            .tags(tags(series))
            .serviceLevelObjectives(metric.buckets().stream().mapToDouble(bound -> bound).toArray())
            .register(registry);
    return (exemplar, value) -> summary.record(value);
  }

  /** Returns a gauge or a running total, which holds its source weakly. */
  static <T> Meter observe(
      MeterRegistry registry, Series series, T source, ToDoubleFunction<T> value) {
    Metric metric = series.metric();
    if (metric.kind() == Metric.Kind.COUNTER) {
      return FunctionCounter.builder(metric.name(), source, value)
          .description(metric.description())
          .tags(tags(series))
          .register(registry);
    }
    return Gauge.builder(metric.name(), source, value)
        .description(metric.description())
        .baseUnit(metric.isTime() ? "seconds" : null)
        .tags(tags(series))
        .register(registry);
  }

  /**
   * The Prometheus registry drops a meter whose tag keys differ from its namesakes'. So an unknown
   * label is empty, which Prometheus reads as absent.
   */
  private static List<Tag> tags(Series series) {
    return series.metric().labels().stream()
        .map(name -> Tag.of(name, series.labels().getOrDefault(name, "").toString()))
        .toList();
  }

  private static long nanos(double seconds) {
    return Math.round(seconds * 1e9);
  }
}
