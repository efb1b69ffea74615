package io.llmlatency.internal.floor;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * The mean and the variance of some values. Those that are not finite are left out.
 *
 * @param count how many remain
 */
public record Statistics(int count, double mean, double variance) {
  static final Statistics NONE = new Statistics(0, 0, 0);

  public static <T> Statistics of(List<T> items, ToDoubleFunction<T> value) {
    Statistics all = NONE;
    for (T item : items) {
      all = all.with(value.applyAsDouble(item));
    }
    return all;
  }

  /** Returns a quantile of the finite values, or NaN if there is none. */
  public static <T> double quantile(List<T> items, double share, ToDoubleFunction<T> value) {
    double[] sorted = items.stream().mapToDouble(value).filter(Double::isFinite).sorted().toArray();
    return sorted.length == 0 ? Double.NaN : sorted[(int) (share * sorted.length)];
  }

  public static <T> double median(List<T> items, ToDoubleFunction<T> value) {
    return quantile(items, 0.5, value);
  }

  /** The standard deviation of errors around zero, which a fifth of outliers does not move. */
  static <T> double scatter(List<T> items, ToDoubleFunction<T> error) {
    return quantile(items, 0.79, item -> Math.abs(error.applyAsDouble(item))) / 1.25;
  }

  public static <T> double share(List<T> items, Predicate<T> test) {
    return (double) items.stream().filter(test).count() / items.size();
  }

  Statistics with(double value) {
    if (!Double.isFinite(value)) {
      return this;
    }
    double next = mean + (value - mean) / (count + 1);
    double squares = variance * Math.max(0, count - 1) + (value - mean) * (value - next);
    return new Statistics(count + 1, next, squares / Math.max(1, count));
  }

  public double standardError() {
    return Math.sqrt(variance / count);
  }
}
