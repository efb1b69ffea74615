package io.llmlatency.internal.metrics;

import java.util.List;

/**
 * The description of a metric.
 *
 * @param name its name in OpenTelemetry
 * @param kind how its values are gathered
 * @param unit in UCUM: {@code s}, a count in braces, or empty
 * @param description one sentence
 * @param labels every label that one of its series may have
 * @param buckets a histogram's upper bounds, in ascending order
 */
public record Metric(
    String name,
    Kind kind,
    String unit,
    String description,
    List<String> labels,
    List<Double> buckets) {

  /** How a metric's values are gathered. */
  public enum Kind {
    COUNTER,
    GAUGE,
    HISTOGRAM
  }

  /** Whether the unit is seconds. */
  public boolean isTime() {
    return unit.equals("s");
  }
}
