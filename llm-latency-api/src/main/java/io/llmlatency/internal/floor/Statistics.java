package io.llmlatency.internal.floor;

import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The mean and the variance of some values. Those that are not finite are left out.
 *
 * @param count how many remain
 */
record Statistics(int count, double mean, double variance) {

  static <T> Statistics of(List<T> items, ToDoubleFunction<T> value) {
    int count = 0;
    double mean = 0;
    double squares = 0;
    for (T item : items) {
      double x = value.applyAsDouble(item);
      if (Double.isFinite(x)) {
        double delta = x - mean;
        mean += delta / ++count;
        squares += delta * (x - mean);
      }
    }
    return new Statistics(count, mean, squares / Math.max(1, count - 1));
  }

  /** Returns the median of the finite values, or NaN if there is none. */
  static <T> double median(List<T> items, ToDoubleFunction<T> value) {
    double[] sorted = items.stream().mapToDouble(value).filter(Double::isFinite).sorted().toArray();
    return sorted.length == 0 ? Double.NaN : sorted[sorted.length / 2];
  }

  double standardError() {
    return Math.sqrt(variance / count);
  }
}
