package io.llmlatency.cli.comparison;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.llmlatency.call.Figure;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one percentile of one figure differs between two sets of calls.
 *
 * @param figure the figure
 * @param percentile 50 or 95
 * @param verdict what the interval says
 * @param estimated whether the figure is estimated from a floor, on either side
 * @param size the change and its interval; null with too few calls
 * @param callsNeeded for an unknown verdict, about how many calls on each side would settle it;
 *     null if more calls would not
 */
public record FigureChange(
    Figure figure,
    int percentile,
    Verdict verdict,
    boolean estimated,
    @JsonUnwrapped @Nullable Size size,
    @Nullable Long callsNeeded) {

  /** The figures that a user feels. The others say why these changed. */
  public static final List<Figure> MAIN = List.of(Figure.TTFT, Figure.TPOT, Figure.DURATION);

  /** A change within this share counts as none. */
  public static final double MARGIN = 0.05;

  /** So does one within this time, except in the time per token. */
  public static final int MARGIN_MILLIS = 2;

  /** Each side's floor has an error of its own, which is in all its calls alike. */
  private static final double FLOOR_ERROR = 0.1;

  /** Few calls give few sections, which widen an interval beyond what its standard error says. */
  private static final int MIN_GROWTH = 3;

  /** A change of this many standard errors gets its verdict in four runs of five. */
  private static final double ERRORS_TO_SETTLE = 3.5;

  /** A change in milliseconds and, unless the figure was zero, as a share of what it was. */
  public record Size(
      double beforeMs,
      double afterMs,
      double changeMs,
      double lowMs,
      double highMs,
      double marginMs,
      @Nullable Double change,
      @Nullable Double low,
      @Nullable Double high) {}

  static FigureChange of(Figure figure, int percentile, CallSample before, CallSample after) {
    double[] first = before.values(figure);
    double[] second = after.values(figure);
    double floorMillis = Math.max(before.floorMillis(figure), after.floorMillis(figure));
    boolean estimated = floorMillis > 0;
    int values = Math.min(first.length, second.length);
    double calls = Math.min(before.calls().size(), after.calls().size());
    int fewest = percentile == 50 ? 10 : 20;
    if (values < fewest) {
      Long needed = values == 0 ? null : roundUp(calls * fewest / values);
      return new FigureChange(figure, percentile, Verdict.UNKNOWN, estimated, null, needed);
    }
    double bias = FLOOR_ERROR * floorMillis;
    int rounds = Math.min(before.rounds(), after.rounds());
    PercentileDifference difference = PercentileDifference.of(first, second, percentile, rounds);
    double doubt = QueueLevel.doubtMillis(figure, percentile, before, after);
    Size size = size(figure, difference, bias + doubt);
    Verdict verdict = Verdict.of(size.lowMs(), size.highMs(), size.marginMs());
    // To leave zero or to fit the margin, the interval may reach this far from the change.
    double change = Math.abs(size.changeMs());
    double enough = Math.max(change, size.marginMs() - change) - bias;
    Long needed = null;
    if (verdict == Verdict.UNKNOWN && enough > 0 && calls < CallSample.MAX_CALLS) {
      double shrink = ERRORS_TO_SETTLE * difference.standardError() / enough;
      needed = roundUp(calls * Math.max(MIN_GROWTH, shrink * shrink));
    }
    return new FigureChange(figure, percentile, verdict, estimated, size, needed);
  }

  private static Size size(Figure figure, PercentileDifference difference, double bias) {
    double before = difference.before();
    double change = difference.after() - before;
    double low = Math.max(-before, difference.low() - bias);
    double high = difference.high() + bias;
    double margin = Math.max(MARGIN * before, figure == Figure.TPOT ? 0 : MARGIN_MILLIS);
    return new Size(
        before,
        difference.after(),
        change,
        low,
        high,
        margin,
        share(change, before),
        share(low, before),
        share(high, before));
  }

  private static long roundUp(double calls) {
    return new BigDecimal(calls, new MathContext(1, RoundingMode.UP)).longValue();
  }

  private static @Nullable Double share(double change, double before) {
    return before > 0 ? change / before : null;
  }
}
