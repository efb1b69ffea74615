package io.llmlatency.internal.statistics;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * The mean and the variance of some values. Those that are not finite are left out.
 *
 * @param count how many remain
 */
public record Statistics(int count, double mean, double variance) {
  public static final Statistics NONE = new Statistics(0, 0, 0);

  public static <T> Statistics of(List<T> items, ToDoubleFunction<T> value) {
    Statistics all = NONE;
    for (T item : items) {
      all = all.with(value.applyAsDouble(item));
    }
    return all;
  }

  /** Whether there are enough samples for a percentile: 20 for P95, 100 for P99. */
  public static boolean areEnough(long count, double percent) {
    return count > 0 && (percent <= 50 || percent == 100 || count * (100 - percent) >= 100 - 1e-6);
  }

  /** The position of a percentile among sorted samples, from 1, by the nearest-rank method. */
  public static long rank(long count, double percent) {
    return Math.max(1, (long) Math.ceil(count * percent / 100 - 1e-7));
  }

  /** Returns the lowest value that this share of them is at or below, or NaN if there is none. */
  public static double nearestRank(double[] values, double share) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    return ofSorted(sorted, share);
  }

  /** Returns the same for values that are sorted already. */
  public static double ofSorted(double[] sorted, double share) {
    return sorted.length == 0 ? Double.NaN : sorted[(int) rank(sorted.length, 100 * share) - 1];
  }

  /** Returns the lowest finite value that over this share is at or below, or NaN without any. */
  public static <T> double quantile(List<T> items, double share, ToDoubleFunction<T> value) {
    double[] values = new double[items.size()];
    int count = 0;
    for (T item : items) {
      values[count] = value.applyAsDouble(item);
      count += Double.isFinite(values[count]) ? 1 : 0;
    }
    Arrays.sort(values, 0, count);
    return count == 0 ? Double.NaN : values[(int) (share * count)];
  }

  public static <T> double median(List<T> items, ToDoubleFunction<T> value) {
    return quantile(items, 0.5, value);
  }

  /** The standard deviation of errors around zero, which a fifth of outliers does not move. */
  public static <T> double scatter(List<T> items, ToDoubleFunction<T> error) {
    return quantile(items, 0.79, item -> Math.abs(error.applyAsDouble(item))) / 1.25;
  }

  public static <T> double share(List<T> items, Predicate<T> test) {
    return (double) items.stream().filter(test).count() / items.size();
  }

  public Statistics with(double value) {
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
