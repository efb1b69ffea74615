package io.llmlatency.cli.comparison;

import io.llmlatency.call.Figure;
import io.llmlatency.text.Formats;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Finds differences that are not in speed: a model writes more tokens, or counts them otherwise.
 */
final class TokenDifferences {
  /** Chat templates and sampling give smaller differences than this factor. */
  private static final double TOLERANCE = 1.15;

  private final Side before;
  private final Side after;

  TokenDifferences(Side before, Side after) {
    this.before = before;
    this.after = after;
  }

  List<String> notes() {
    return Stream.of(answerLengths(), tokenSizes(), chunks()).flatMap(Optional::stream).toList();
  }

  /** The second side's median answer, as a multiple of the first's. */
  double answerRatio() {
    return ratio(call -> call.outputTokens);
  }

  boolean answersAreAlike() {
    return Math.abs(answerRatio() - 1) <= FigureChange.MARGIN;
  }

  /** Whether the median call differs, and would not if the answers were equally long. */
  boolean lengthExplainsDuration() {
    return differs(answerRatio())
        && vanishes(ratio(call -> call.millis(Figure.DURATION)), durationRatioAtEqualLength());
  }

  /** Whether the time per token differs, and the time for the same text does not. */
  boolean countingExplainsPace() {
    double pace = ratio(call -> call.millis(Figure.TPOT));
    double counting = ratio(call -> call.tokensPerRequestByte);
    return countsChunks(before) != countsChunks(after)
        || (differs(counting) && vanishes(pace, pace * counting));
  }

  private Optional<String> answerLengths() {
    if (!differs(answerRatio())) {
      return Optional.empty();
    }
    double adjusted = durationRatioAtEqualLength();
    String lengths =
        "%s's median answer has %s, and %s's %s."
            .formatted(
                after.name(),
                Formats.count(
                    Math.round(after.sample().median(call -> call.outputTokens)), "token"),
                before.name(),
                Formats.count(Math.round(before.sample().median(call -> call.outputTokens))));
    return Optional.of(
        Double.isNaN(adjusted)
            ? lengths
            : lengths
                + " At equal lengths, P50 duration would change by about "
                + Changes.percent(adjusted - 1)
                + ".");
  }

  private Optional<String> tokenSizes() {
    double counting = ratio(call -> call.tokensPerRequestByte);
    if (!differs(counting)) {
      return Optional.empty();
    }
    double pace = counting * ratio(call -> call.millis(Figure.TPOT));
    String counts =
        "%s counts %s tokens for the same amount of prompt text."
            .formatted(after.name(), Changes.asMany(counting));
    return Optional.of(
        Double.isNaN(pace)
            ? counts
            : counts
                + " If it counts answers likewise, the time for the same text changes by about "
                + Changes.percent(pace - 1)
                + ", whatever TPOT says.");
  }

  private Optional<String> chunks() {
    return countsChunks(before) == countsChunks(after)
        ? Optional.empty()
        : Optional.of(
            (countsChunks(before) ? before : after).name()
                + " counts no tokens, so its TPOT is the time per chunk, and a chunk may hold several.");
  }

  private double durationRatioAtEqualLength() {
    double surplus = 1 - 1 / answerRatio();
    double adjusted =
        after
            .sample()
            .median(call -> call.millis(Figure.DURATION) - surplus * call.millis(Figure.DECODE));
    return adjusted / before.sample().median(call -> call.millis(Figure.DURATION));
  }

  private double ratio(ToDoubleFunction<SampledCall> number) {
    return after.sample().median(number) / before.sample().median(number);
  }

  private static boolean countsChunks(Side side) {
    return side.sample().mostly(call -> call.countsChunks);
  }

  private static boolean differs(double ratio) {
    return ratio > 0 && Double.isFinite(ratio) && Math.abs(Math.log(ratio)) > Math.log(TOLERANCE);
  }

  /** Whether a difference is within the margin, or reversed, once it is adjusted. */
  private static boolean vanishes(double ratio, double adjusted) {
    return Math.abs(ratio - 1) > FigureChange.MARGIN
        && Math.signum(ratio - 1) * (adjusted - 1) <= FigureChange.MARGIN;
  }
}
