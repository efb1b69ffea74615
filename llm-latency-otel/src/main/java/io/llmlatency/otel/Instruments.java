package io.llmlatency.otel;

import static java.util.Objects.requireNonNull;

import io.llmlatency.internal.metrics.Metric;
import io.llmlatency.internal.metrics.Series;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.DoubleHistogramBuilder;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.LongCounterBuilder;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableDoubleMeasurement;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import io.opentelemetry.api.metrics.ObservableMeasurement;
import io.opentelemetry.context.Context;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes OpenTelemetry's instruments for the library's metrics. */
final class Instruments {
  private static final boolean CAN_SET_BUCKETS =
      Arrays.stream(DoubleHistogramBuilder.class.getMethods())
          .anyMatch(method -> method.getName().equals("setExplicitBucketBoundariesAdvice"));

  private Instruments() {}

  /** The default buckets are for milliseconds, and would put nearly all calls into one. */
  static void checkVersion() {
    if (!CAN_SET_BUCKETS) {
      throw new IllegalStateException(
          "llm-latency-otel needs OpenTelemetry 1.32 or later, unless it records spansOnly()");
    }
  }

  /** Returns a histogram or a counter. The SDK gives the series of one metric one storage. */
  static ObjDoubleConsumer<@Nullable Context> bind(Meter meter, Series series) {
    Metric metric = series.metric();
    Attributes attributes = Keys.attributes(series.labels());
    if (metric.kind() == Metric.Kind.COUNTER) {
      LongCounter counter = counter(meter, metric).build();
      return (exemplar, value) -> counter.add((long) value, attributes, orRoot(exemplar));
    }
    DoubleHistogramBuilder builder =
        meter
            .histogramBuilder(metric.name())
            .setUnit(metric.unit())
            .setDescription(metric.description());
    if (CAN_SET_BUCKETS) {
      builder = builder.setExplicitBucketBoundariesAdvice(metric.buckets());
    }
    DoubleHistogram histogram = builder.build();
    return (exemplar, value) -> histogram.record(value, attributes, orRoot(exemplar));
  }

  /** Reads the values at each collection, until the result is closed. */
  static BatchCallback observe(
      Meter meter, List<Metric> metrics, Supplier<Map<Series, Double>> values) {
    Map<Metric, ObservableMeasurement> observers = new LinkedHashMap<>();
    metrics.forEach(metric -> observers.put(metric, observer(meter, metric)));
    List<ObservableMeasurement> all = List.copyOf(observers.values());
    return meter.batchCallback(
        () -> values.get().forEach((series, value) -> report(observers, series, value)),
        all.get(0),
        all.subList(1, all.size()).toArray(ObservableMeasurement[]::new));
  }

  private static void report(
      Map<Metric, ObservableMeasurement> observers, Series series, double value) {
    ObservableMeasurement observer = requireNonNull(observers.get(series.metric()));
    Attributes attributes = Keys.attributes(series.labels());
    if (series.metric().kind() == Metric.Kind.COUNTER) {
      ((ObservableLongMeasurement) observer).record((long) value, attributes);
    } else {
      ((ObservableDoubleMeasurement) observer).record(value, attributes);
    }
  }

  private static ObservableMeasurement observer(Meter meter, Metric metric) {
    return metric.kind() == Metric.Kind.COUNTER
        ? counter(meter, metric).buildObserver()
        : meter
            .gaugeBuilder(metric.name())
            .setUnit(metric.unit())
            .setDescription(metric.description())
            .buildObserver();
  }

  private static LongCounterBuilder counter(Meter meter, Metric metric) {
    return meter
        .counterBuilder(metric.name())
        .setUnit(metric.unit())
        .setDescription(metric.description());
  }

  private static Context orRoot(@Nullable Context exemplar) {
    return exemplar == null ? Context.root() : exemplar;
  }
}
