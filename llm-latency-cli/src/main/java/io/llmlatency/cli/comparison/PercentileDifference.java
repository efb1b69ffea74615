package io.llmlatency.cli.comparison;

import io.llmlatency.internal.statistics.Autocorrelation;
import io.llmlatency.internal.statistics.Statistics;
import java.util.Arrays;

/**
 * The difference between a percentile of two series, with a 95% confidence interval.
 *
 * <p>A call that waits in a queue is followed by others that do, so a series holds less evidence
 * than its length suggests, and an interval that assumes independence is far too narrow. This one
 * uses sectioning, the form of batch means that suits percentiles. Each series is cut into two to
 * six consecutive sections, and the scatter of their percentiles around that of the whole gives the
 * standard error, for Student's t. A section must be several autocorrelation times long, so the
 * more the calls depend on one another, the fewer the sections and the wider the interval.
 *
 * <p>The interval spans both that for the values and that for their logarithms. In simulated queues
 * the first alone errs in 6% of runs near saturation, and the second in 15% when about half of the
 * calls wait.
 *
 * <p>It covers the chance that shows within the two series. It cannot cover what differs from one
 * day to the next, nor a queue that changes more slowly than a series is long.
 *
 * @param before the percentile of the first series
 * @param after that of the second
 * @param low the interval's lower end, for {@code after - before}
 * @param high its upper end
 * @param standardError that of {@code after - before}
 */
record PercentileDifference(
    double before, double after, double low, double high, double standardError) {
  /** The fewest autocorrelation times in a section. With 3, queues differ from themselves. */
  private static final int MEDIAN_SECTION = 6;

  /** A high percentile depends on a few busy periods, and so needs longer sections. */
  private static final int TAIL_SECTION = 9;

  /** The 97.5th percentile of Student's t, for 1 to 5 degrees of freedom. */
  private static final double[] STUDENT_T = {12.706, 4.303, 3.182, 2.776, 2.571};

  /** A series of this length has shown how far its values range. */
  private static final int LONG_SERIES = 200;

  /**
   * Compares two series, each in order of time and at least six long.
   *
   * @param independentParts into how many equal parts both are known to fall that do not depend on
   *     one another, if that is known
   */
  static PercentileDifference of(
      double[] first, double[] second, int percent, int independentParts) {
    int fitting = Math.min(sections(first, percent), sections(second, percent));
    int sections = Math.min(Math.max(2, Math.max(fitting, independentParts)), STUDENT_T.length + 1);
    double before = percentile(first, percent);
    double after = percentile(second, percent);
    double error = standardError(first, second, percent, sections);
    double reach = halfWidth(first, second, error, sections);
    double lowest = Math.max(0, after - reach);
    double highest = after + reach;
    double[] firstLogs = Arrays.stream(first).map(Math::log).toArray();
    double[] secondLogs = Arrays.stream(second).map(Math::log).toArray();
    double logError = standardError(firstLogs, secondLogs, percent, sections);
    if (Double.isFinite(logError)) { // A percentile of zero has no logarithm.
      double factor = Math.exp(halfWidth(firstLogs, secondLogs, logError, sections));
      lowest = Math.min(lowest, after / factor);
      highest = Math.max(highest, after * factor);
    }
    return new PercentileDifference(before, after, lowest - before, highest - before, error);
  }

  /** Returns the value at the nearest rank. */
  static double percentile(double[] values, int percent) {
    return Statistics.nearestRank(values, percent / 100.0);
  }

  private static int sections(double[] series, int percent) {
    return (int)
        (Autocorrelation.independentValues(series)
            / (percent > 50 ? TAIL_SECTION : MEDIAN_SECTION));
  }

  /**
   * Two sections give a very wide interval. A long series is worth at least one independent value,
   * which bounds it: that finds a 20% change in a slowly drifting pace in 96% of runs, not 79%.
   */
  private static double halfWidth(double[] first, double[] second, double error, int sections) {
    double width = STUDENT_T[sections - 2] * error;
    if (sections > 2 || Math.min(first.length, second.length) < LONG_SERIES) {
      return width;
    }
    double bound =
        Math.max(2 * Math.sqrt(variance(first) + variance(second)), STUDENT_T[1] * error);
    return Double.isNaN(bound) ? width : Math.min(width, bound);
  }

  private static double standardError(double[] first, double[] second, int percent, int sections) {
    double squares = scatter(first, percent, sections) + scatter(second, percent, sections);
    return Math.sqrt(squares / (sections - 1) / sections);
  }

  /** Returns the sum of the squares by which the sections' percentiles miss that of the whole. */
  private static double scatter(double[] series, int percent, int sections) {
    double whole = percentile(series, percent);
    double squares = 0;
    for (int i = 0; i < sections; i++) {
      int from = series.length * i / sections;
      int to = series.length * (i + 1) / sections;
      squares += Math.pow(percentile(Arrays.copyOfRange(series, from, to), percent) - whole, 2);
    }
    return squares;
  }

  private static double variance(double[] values) {
    double mean = Arrays.stream(values).sum() / values.length;
    return Arrays.stream(values).map(value -> Math.pow(value - mean, 2)).sum() / values.length;
  }
}
