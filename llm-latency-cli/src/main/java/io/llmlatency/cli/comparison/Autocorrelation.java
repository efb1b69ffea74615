package io.llmlatency.cli.comparison;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Measures how far the values of a series depend on those before them. */
final class Autocorrelation {
  /** A longer time would change no interval, and the work grows with it. */
  private static final double LONGEST_SHARE = 0.1;

  private Autocorrelation() {}

  /**
   * Returns how many independent values a series is worth, at most its length.
   *
   * <p>That is its length over the integrated autocorrelation time of its ranks, which an outlier
   * cannot sway. Lags are added in pairs while a pair's sum is positive: Geyer's initial positive
   * sequence.
   */
  static double independentValues(double[] series) {
    double[] ranks = centredRanks(series);
    double variance = covariance(ranks, 0);
    double time = -1;
    for (int lag = 0; lag + 1 < ranks.length && time < LONGEST_SHARE * ranks.length; lag += 2) {
      double pair = covariance(ranks, lag) + covariance(ranks, lag + 1);
      if (pair <= 0) {
        break;
      }
      time += 2 * pair / variance;
    }
    return series.length / Math.max(1, time);
  }

  private static double covariance(double[] centred, int lag) {
    double sum = 0;
    for (int i = lag; i < centred.length; i++) {
      sum += centred[i] * centred[i - lag];
    }
    return sum;
  }

  /** Equal values, such as the zeros of an empty queue, share their mean rank. */
  private static double[] centredRanks(double[] series) {
    Integer[] order = IntStream.range(0, series.length).boxed().toArray(Integer[]::new);
    Arrays.sort(order, Comparator.comparingDouble(i -> series[i]));
    double[] ranks = new double[series.length];
    for (int from = 0, to = 0; from < order.length; from = to) {
      while (to < order.length && series[order[to]] == series[order[from]]) {
        to++;
      }
      for (int i = from; i < to; i++) {
        ranks[order[i]] = (from + to - order.length) / 2.0;
      }
    }
    return ranks;
  }
}
