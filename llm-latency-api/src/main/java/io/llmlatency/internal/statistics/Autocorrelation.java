package io.llmlatency.internal.statistics;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Measures how far the values of a series depend on those before them. */
public final class Autocorrelation {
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
  public static double independentValues(double[] series) {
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

  /** One plus twice the sum of the autocorrelations, up to the first that may be chance. */
  public static double varianceInflation(double[] centred) {
    double variance = covariance(centred, 0);
    double inflation = 1;
    for (int lag = 1; variance > 0 && lag < centred.length / 10; lag++) {
      double correlation = covariance(centred, lag) / variance;
      if (correlation < (lag == 1 ? 3 : 1) / Math.sqrt(centred.length)) {
        break;
      }
      inflation += 2 * correlation;
    }
    return inflation;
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
