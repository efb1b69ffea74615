package io.llmlatency.internal.metrics;

import java.util.Map;

/**
 * One time series.
 *
 * @param metric what it measures
 * @param labels those of {@link Metric#labels} that are known, each a {@code String} or a {@code
 *     Long}
 */
public record Series(Metric metric, Map<String, Object> labels) {

  /** Copies the labels. */
  public Series {
    labels = Map.copyOf(labels);
  }
}
