package io.llmlatency.cli.comparison;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/**
 * The difference between a percentile of two series, with a 95% confidence interval.
 *
 * <p>A call that waits in a queue is followed by others that do, so a series holds less evidence
 * than its length suggests, and an interval that assumes independence is far too narrow. This one
 * uses sectioning, the form of batch means that suits percentiles. Each series is cut into a few
 * consecutive sections, and the scatter of their percentiles around that of the whole gives the
 * standard error, for Student's t. Each section must be several autocorrelation times long, so the
 * more the calls depend on one another, the fewer the sections and the wider the interval.
 *
 * <p>Times are skewed, so the work is done on their logarithms, unless a percentile may be zero.
 *
 * <p>The interval covers the chance that shows within the two series. It cannot cover what differs
 * from one day to the next, nor a queue that changes more slowly than a series is long.
 *
 * @param before the percentile of the first series
 * @param after that of the second
 * @param low the interval's lower end, for {@code after - before}
 * @param high its upper end
 */
record PercentileDifference(double before, double after, double low, double high) {
  /**
   * The fewest autocorrelation times in a section. With 3, a queue differs from itself too often.
   */
  private static final int MEDIAN_SECTION = 6;

  /** A high percentile rests on a few busy periods, and so needs longer sections. */
  private static final int TAIL_SECTION = 9;

  /** The 97.5th percentile of Student's t, for 1 to 5 degrees of freedom. */
  private static final double[] STUDENT_T = {12.706, 4.303, 3.182, 2.776, 2.571};

  /**
   * Compares two series, each in order of time and at least two long.
   *
   * @param bias how far all the values of a series may be off alike, which widens the interval
   */
  static PercentileDifference of(double[] first, double[] second, int percent, double bias) {
    int sections = Math.min(sections(first, percent), sections(second, percent));
    double before = percentile(first, percent);
    double after = percentile(second, percent);
    double[] beforeParts = sectionPercentiles(first, sections, percent);
    double[] afterParts = sectionPercentiles(second, sections, percent);
    boolean positive =
        exceed(beforeParts, bias) && exceed(afterParts, bias) && Math.min(before, after) > bias;
    DoubleUnaryOperator scale = positive ? Math::log : DoubleUnaryOperator.identity();
    double variance = variance(beforeParts, before, scale) + variance(afterParts, after, scale);
    double error = STUDENT_T[sections - 2] * Math.sqrt(variance);
    double lowest = positive ? after * Math.exp(-error) : after - error;
    double highest = positive ? after * Math.exp(error) : after + error;
    return new PercentileDifference(
        before, after, Math.max(0, lowest - bias) - before, highest + bias - before);
  }

  /** Returns the value at the nearest rank. */
  static double percentile(double[] values, int percent) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    return sorted[(int) Math.ceil(sorted.length * percent / 100.0) - 1];
  }

  private static int sections(double[] series, int percent) {
    double independent = series.length / Autocorrelation.time(series);
    int fitting = (int) (independent / (percent > 50 ? TAIL_SECTION : MEDIAN_SECTION));
    return Math.max(2, Math.min(fitting, STUDENT_T.length + 1));
  }

  private static double[] sectionPercentiles(double[] series, int sections, int percent) {
    double[] percentiles = new double[sections];
    for (int i = 0; i < sections; i++) {
      int from = series.length * i / sections;
      int to = series.length * (i + 1) / sections;
      percentiles[i] = percentile(Arrays.copyOfRange(series, from, to), percent);
    }
    return percentiles;
  }

  private static double variance(double[] parts, double whole, DoubleUnaryOperator scale) {
    double centre = scale.applyAsDouble(whole);
    double squares = Arrays.stream(parts).map(scale).map(x -> (x - centre) * (x - centre)).sum();
    return squares / (parts.length - 1) / parts.length;
  }

  private static boolean exceed(double[] values, double least) {
    return Arrays.stream(values).allMatch(value -> value > least);
  }
}
