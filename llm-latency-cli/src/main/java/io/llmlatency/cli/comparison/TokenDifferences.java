package io.llmlatency.cli.comparison;

import io.llmlatency.call.Figure;
import io.llmlatency.internal.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Finds differences that are not in speed: a model writes more tokens, or counts them otherwise.
 * Each ratio is the second side's median over the first's, and NaN if either lacks the number.
 */
final class TokenDifferences {
  /** Chat templates and sampling give smaller differences than this factor. */
  private static final double TOLERANCE = 1.15;

  private final Side before;
  private final Side after;
  final double answerRatio;
  private final double countingRatio;
  private final double paceRatio;
  private final double durationRatioAtEqualLength;

  TokenDifferences(Side before, Side after) {
    this.before = before;
    this.after = after;
    this.answerRatio = ratio(call -> call.outputTokens);
    this.countingRatio = ratio(call -> call.tokensPerRequestByte);
    this.paceRatio = ratio(call -> call.millis(Figure.TPOT));
    double surplus = 1 - 1 / answerRatio;
    this.durationRatioAtEqualLength =
        after
                .sample()
                .median(call -> call.millis(Figure.DURATION) - surplus * call.millis(Figure.DECODE))
            / before.sample().median(call -> call.millis(Figure.DURATION));
  }

  List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (differs(answerRatio)) {
      notes.add(
          "%s's median answer has %s, and %s's %s."
                  .formatted(
                      after.name(),
                      Formats.count(answer(after), "token"),
                      before.name(),
                      Formats.count(answer(before)))
              + ifKnown(
                  " At equal lengths, P50 duration would change by about %s.",
                  durationRatioAtEqualLength));
    }
    if (differs(countingRatio)) {
      notes.add(
          "%s counts %s tokens for the same amount of prompt text."
                  .formatted(after.name(), Changes.asMany(countingRatio))
              + ifKnown(
                  " If it counts answers likewise, the time for the same text changes by about %s, whatever TPOT says.",
                  countingRatio * paceRatio));
    }
    if (countsChunks(before) != countsChunks(after)) {
      notes.add(
          (countsChunks(before) ? before : after).name()
              + " counts no tokens, so its TPOT is the time per chunk, and a chunk may hold several.");
    }
    return notes;
  }

  /** Whether the median call differs, and would not if the answers were equally long. */
  boolean lengthExplainsDuration() {
    return differs(answerRatio)
        && vanishes(ratio(call -> call.millis(Figure.DURATION)), durationRatioAtEqualLength);
  }

  /** Whether the time per token differs, and the time for the same text does not. */
  boolean countingExplainsPace() {
    return countsChunks(before) != countsChunks(after)
        || (differs(countingRatio) && vanishes(paceRatio, paceRatio * countingRatio));
  }

  private double ratio(ToDoubleFunction<SampledCall> number) {
    return after.sample().median(number) / before.sample().median(number);
  }

  private static long answer(Side side) {
    return Math.round(side.sample().median(call -> call.outputTokens));
  }

  private static String ifKnown(String sentence, double ratio) {
    return Double.isNaN(ratio) ? "" : sentence.replace("%s", Changes.percent(ratio - 1));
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
