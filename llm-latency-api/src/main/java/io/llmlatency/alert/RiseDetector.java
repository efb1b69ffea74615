package io.llmlatency.alert;

import io.llmlatency.internal.statistics.Autocorrelation;
import io.llmlatency.internal.statistics.Statistics;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.IntFunction;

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
  private final double jumpLimit;
  private final double tailLimit;
  private final int tailOfBaseline;
  private final double tolerableTailShare;
  private final double varianceInflation;

  /**
   * All that the tests need of some values. They are sums, so windows are pooled by adding them.
   *
   * @param ranks the values' ranks in the baseline, each from 0 to 1
   * @param ranksLessHalfMargin the same, after lowering each value by half of the margin
   * @param inTail how many are above the tail's limit
   * @param jumps how many are above a jump's
   */
  record Sums(
      int count,
      double ranks,
      double ranksLessHalfMargin,
      double ranksLessMargin,
      int inTail,
      int jumps) {
    Sums plus(Sums other) {
      return new Sums(
          count + other.count,
          ranks + other.ranks,
          ranksLessHalfMargin + other.ranksLessHalfMargin,
          ranksLessMargin + other.ranksLessMargin,
          inTail + other.inTail,
          jumps + other.jumps);
    }
  }

  /**
   * Takes the baseline's values, in the order of their calls. The margin is the larger of the share
   * {@code tolerance} and the amount {@code leastRise}.
   *
   * @param tailCeiling values above this are in the tail, however many of the baseline's are
   */
  RiseDetector(double[] baseline, double tolerance, double leastRise, double tailCeiling) {
    this.sorted = Arrays.stream(baseline).sorted().toArray();
    this.tolerance = tolerance;
    this.leastRise = leastRise;
    double median = baseline(Statistic.P50);
    double p95 = baseline(Statistic.P95);
    this.jumpLimit = Math.max(JUMP_FACTOR * median, median + JUMP_RISE * leastRise);
    this.tailLimit = Math.min(tailCeiling, p95 + Math.max(tolerance * p95, TAIL_RISE * leastRise));
    this.tailOfBaseline = countAbove(sorted, tailLimit);
    this.tolerableTailShare =
        Math.max(0.05, (1 + tolerance) * countAbove(sorted, tailCeiling) / sorted.length);
    this.varianceInflation =
        Autocorrelation.varianceInflation(
            Arrays.stream(baseline).map(value -> rank(value) - 0.5).toArray());
  }

  double baseline(Statistic statistic) {
    return Statistics.ofSorted(sorted, statistic.quantile());
  }

  Sums sums(double[] values) {
    return new Sums(
        values.length,
        ranks(values, 0),
        ranks(values, 0.5),
        ranks(values, 1),
        countAbove(values, tailLimit),
        countAbove(values, jumpLimit));
  }

  /** Whether a statistic is significantly beyond the margin. */
  boolean hasRisen(Statistic statistic, Sums values) {
    return statistic == Statistic.P50 ? medianHasRisen(values) : tailHasRisen(values);
  }

  /** Whether a statistic looks higher, significantly or not. A median does at half the margin. */
  boolean looksHigher(Statistic statistic, Sums values) {
    return statistic == Statistic.P50
        ? values.ranksLessHalfMargin > 0.5 * values.count
        : values.inTail > tolerableTailShare * values.count;
  }

  /** Whether a rise is over, and has not merely moved between the median and the tail. */
  boolean isBack(Statistic risen, Sums values) {
    return !looksHigher(Statistic.P50, values)
        && !(risen == Statistic.P95 ? looksHigher(risen, values) : tailHasRisen(values));
  }

  /**
   * Describes a rise that the last {@code count} values show, and may have begun before them.
   *
   * @param earlier the value of the rise that this one replaces, or NaN
   * @param start when the call at an index started
   */
  Rise describe(
      Statistic risen, double[] values, int count, double earlier, IntFunction<Instant> start) {
    double[] tested = Arrays.copyOfRange(values, values.length - count, values.length);
    double value = Statistics.nearestRank(tested, risen.quantile());
    double high =
        risen == Statistic.P50 ? Math.min((baseline(risen) + value) / 2, tailLimit) : tailLimit;
    if (value > earlier) {
      high = Math.max(high, (earlier + value) / 2);
    }
    int onset = onset(values, high, (double) countAbove(tested, high) / count);
    // A step near the end of the values looks like a tail.
    double medianSince =
        Statistics.nearestRank(Arrays.copyOfRange(values, onset, values.length), 0.5);
    boolean isStep = risen == Statistic.P95 && medianSince > high;
    Statistic shown = isStep ? Statistic.P50 : risen;
    return new Rise(
        shown, baseline(shown), isStep ? medianSince : value, high, start.apply(onset), count);
  }

  /** Returns the index from which high values are more frequent, by a cumulative sum. */
  private int onset(double[] values, double high, double shareAfter) {
    double shareBefore = 1 - rank(high);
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

  private boolean medianHasRisen(Sums values) {
    double n = values.count;
    double m = sorted.length;
    double standardError = Math.sqrt(varianceInflation * (n + m + 1) / (12 * n * m));
    double z = (values.ranks / n - 0.5) / standardError;
    double zBeyondMargin = (values.ranksLessMargin / n - 0.5) / standardError;
    // Large samples must also exceed the margin significantly, or noise would lift a rise just
    // below it over the line.
    double spareErrors = z - zBeyondMargin - MEDIAN_Z;
    boolean significant =
        z >= MEDIAN_Z && zBeyondMargin >= Math.min(spareErrors / 2, BEYOND_MARGIN_Z);
    boolean jump = n >= JUMP_VALUES && values.jumps > n / 2 && values.ranks / n >= JUMP_MEAN_RANK;
    return zBeyondMargin > 0 && (significant || jump);
  }

  private boolean tailHasRisen(Sums values) {
    double standardError = Math.sqrt(1.0 / values.count + 1.0 / sorted.length);
    double now = arcsine(values.inTail, values.count);
    double before = arcsine(tailOfBaseline, sorted.length);
    return now - arcsine(tolerableTailShare) >= BEYOND_MARGIN_Z * standardError
        && now - before >= TAIL_Z * standardError * Math.sqrt(varianceInflation);
  }

  private static double arcsine(int part, int whole) {
    return arcsine((part + 0.375) / (whole + 0.75));
  }

  private static double arcsine(double share) {
    return 2 * Math.asin(Math.sqrt(Math.min(1, share)));
  }

  private double ranks(double[] values, double partOfMargin) {
    double sum = 0;
    for (double value : values) {
      sum +=
          rank(Math.min(value / (1 + partOfMargin * tolerance), value - partOfMargin * leastRise));
    }
    return sum;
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

  private static int countAbove(double[] values, double limit) {
    return (int) Arrays.stream(values).filter(value -> value > limit).count();
  }
}
