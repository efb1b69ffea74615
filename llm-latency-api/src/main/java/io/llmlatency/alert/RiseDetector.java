package io.llmlatency.alert;

import java.util.Arrays;
import java.util.Optional;

/**
 * Tests whether some values are higher than those of a baseline. Immutable.
 *
 * <p>Three tests, none of which assumes a distribution:
 *
 * <ul>
 *   <li><b>The median</b>, by the Mann–Whitney rank test. The rise must be significant, and its
 *       Hodges–Lehmann estimate must exceed the margin.
 *   <li><b>The tail</b>, by the share of values that exceed the baseline's P95 by the margin. It
 *       must be clearly over 5%, and significantly more than in the baseline (an arcsine test of
 *       two proportions, with Anscombe's correction).
 *   <li><b>A jump</b>, by size alone. Calls in a queue wait together, so the two tests above widen
 *       their standard errors by the baseline's autocorrelation, and ranks cannot tell a doubling
 *       from a hundredfold rise. Ten values whose median is five times the baseline's therefore
 *       need no significance, only to lie above most of it. Five leaves room for noise in a tenfold
 *       rise.
 * </ul>
 */
final class RiseDetector {
  /** Several signals are tested in every window, so each test must be strict. */
  private static final double MEDIAN_Z = 4;

  private static final double TAIL_Z = 4.5;
  private static final double BEYOND_MARGIN_Z = 2;
  private static final double JUMP_FACTOR = 5;
  private static final int JUMP_VALUES = 10;
  private static final double JUMP_MEAN_RANK = 0.85;

  /** How many times {@code leastRise} a jump, and a tail, must rise by. */
  private static final double JUMP_RISE = 2;

  private static final double TAIL_RISE = 5;

  private final double[] sorted;
  private final double tolerance;
  private final double leastRise;
  private final double tailCeiling;
  private final double tolerableTailShare;
  private final double varianceInflation;

  /**
   * A statistic and the value to which it rose.
   *
   * @param high the value above which one counts as a part of the rise
   * @param onset the index of the first that does
   */
  record Finding(Statistic statistic, double value, double high, int onset) {}

  /**
   * Takes the baseline's values, in the order of their calls. The margin is the larger of the share
   * {@code tolerance} and the amount {@code leastRise}.
   *
   * @param tailCeiling values above this are in the tail, however many of the baseline's are
   */
  RiseDetector(double[] baseline, double tolerance, double leastRise, double tailCeiling) {
    this.sorted = baseline.clone();
    Arrays.sort(sorted);
    this.tolerance = tolerance;
    this.leastRise = leastRise;
    this.tailCeiling = tailCeiling;
    this.tolerableTailShare =
        Math.max(0.05, (1 + tolerance) * countAbove(sorted, tailCeiling) / sorted.length);
    this.varianceInflation =
        varianceInflation(Arrays.stream(baseline).map(value -> rank(value) - 0.5).toArray());
  }

  /** Returns a quantile by nearest rank, or NaN if there are no values. */
  static double quantile(double[] values, double quantile) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    return sorted.length == 0 ? Double.NaN : sorted[index(sorted, quantile)];
  }

  double baseline(Statistic statistic) {
    return sorted[index(sorted, statistic.quantile())];
  }

  /** Tests the last {@code count} values. A rise that they show may have begun before them. */
  Optional<Finding> rise(double[] values, int count) {
    double[] tested = Arrays.copyOfRange(values, values.length - count, values.length);
    if (medianHasRisen(tested)) {
      double median = quantile(tested, 0.5);
      double high = Math.min((baseline(Statistic.P50) + median) / 2, tailLimit(1));
      return Optional.of(new Finding(Statistic.P50, median, high, onset(values, high)));
    } else if (!tailHasRisen(tested)) {
      return Optional.empty();
    }
    // A step near the end of the values looks like a tail.
    double high = tailLimit(1);
    int onset = onset(values, high);
    double medianSince = quantile(Arrays.copyOfRange(values, onset, values.length), 0.5);
    return Optional.of(
        medianSince > high
            ? new Finding(Statistic.P50, medianSince, high, onset)
            : new Finding(Statistic.P95, quantile(tested, 0.95), high, onset));
  }

  /** Whether a statistic is higher by a part of the margin, significantly or not. */
  boolean exceeds(double[] values, Statistic statistic, double partOfMargin) {
    return statistic == Statistic.P50
        ? meanRank(values, partOfMargin) > 0.5
        : countAbove(values, tailLimit(partOfMargin)) > tolerableTailShare * values.length;
  }

  /** Returns the index from which high values are more frequent, by a cumulative sum. */
  private int onset(double[] values, double high) {
    double shareBefore = 1 - rank(high);
    double shareAfter = (double) countAbove(values, high) / values.length;
    int onset = 0;
    double sum = 0;
    double greatest = 0;
    for (int i = values.length - 1; i >= 0; i--) {
      sum += (values[i] > high ? 1 : 0) - (shareBefore + shareAfter) / 2;
      if (sum > greatest) {
        greatest = sum;
        onset = i;
      }
    }
    return onset;
  }

  private boolean medianHasRisen(double[] values) {
    double n = values.length;
    double m = sorted.length;
    double standardError = Math.sqrt(varianceInflation * (n + m + 1) / (12 * n * m));
    double zBeyondMargin = (meanRank(values, 1) - 0.5) / standardError;
    if (zBeyondMargin <= 0) {
      return false;
    }
    double z = (meanRank(values, 0) - 0.5) / standardError;
    // Large samples must also exceed the margin significantly, or noise would lift a rise just
    // below it over the line.
    double spareErrors = z - zBeyondMargin - MEDIAN_Z;
    return (z >= MEDIAN_Z && zBeyondMargin >= Math.min(spareErrors / 2, BEYOND_MARGIN_Z))
        || isJump(values);
  }

  private boolean tailHasRisen(double[] values) {
    double standardError = Math.sqrt(1.0 / values.length + 1.0 / sorted.length);
    double tail = arcsine(tailShare(values));
    return tail - arcsine(tolerableTailShare) >= BEYOND_MARGIN_Z * standardError
        && tail - arcsine(tailShare(sorted))
            >= TAIL_Z * standardError * Math.sqrt(varianceInflation);
  }

  private double tailShare(double[] values) {
    return (countAbove(values, tailLimit(1)) + 0.375) / (values.length + 0.75);
  }

  private static double arcsine(double share) {
    return 2 * Math.asin(Math.sqrt(Math.min(1, share)));
  }

  private double tailLimit(double part) {
    double p95 = baseline(Statistic.P95);
    return Math.min(tailCeiling, p95 + part * Math.max(tolerance * p95, TAIL_RISE * leastRise));
  }

  private boolean isJump(double[] values) {
    double before = baseline(Statistic.P50);
    double now = quantile(values, 0.5);
    return values.length >= JUMP_VALUES
        && now >= JUMP_FACTOR * before
        && now >= before + JUMP_RISE * leastRise
        && meanRank(values, 0) >= JUMP_MEAN_RANK;
  }

  /** The chance that a value, less a part of the margin, exceeds one of the baseline. */
  private double meanRank(double[] values, double part) {
    double sum = 0;
    for (double value : values) {
      sum += rank(Math.min(value / (1 + part * tolerance), value - part * leastRise));
    }
    return sum / values.length;
  }

  /** The share of the baseline that is below a value, with ties counted as half. */
  private double rank(double value) {
    int below = countBelow(value);
    boolean tied = below < sorted.length && sorted[below] == value;
    return (below + (tied ? countBelow(Math.nextUp(value)) : below)) / (2.0 * sorted.length);
  }

  private int countBelow(double value) {
    int low = 0;
    for (int high = sorted.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < value) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static long countAbove(double[] values, double limit) {
    return Arrays.stream(values).filter(value -> value > limit).count();
  }

  private static int index(double[] sorted, double quantile) {
    return (int) Math.ceil(sorted.length * quantile - 1e-9) - 1;
  }

  /** One plus twice the sum of the autocorrelations, up to the first that may be chance. */
  private static double varianceInflation(double[] centered) {
    double variance = autocovariance(centered, 0);
    double inflation = 1;
    for (int lag = 1; variance > 0 && lag < centered.length / 10; lag++) {
      double correlation = autocovariance(centered, lag) / variance;
      if (correlation < (lag == 1 ? 3 : 1) / Math.sqrt(centered.length)) {
        break;
      }
      inflation += 2 * correlation;
    }
    return inflation;
  }

  private static double autocovariance(double[] centered, int lag) {
    double sum = 0;
    for (int i = lag; i < centered.length; i++) {
      sum += centered[i] * centered[i - lag];
    }
    return sum;
  }
}
