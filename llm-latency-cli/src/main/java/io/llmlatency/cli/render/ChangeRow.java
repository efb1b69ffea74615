package io.llmlatency.cli.render;

import io.llmlatency.call.Figure;
import io.llmlatency.cli.comparison.Changes;
import io.llmlatency.cli.comparison.FigureChange;
import io.llmlatency.cli.comparison.StepComparison;
import io.llmlatency.text.Formats;
import java.util.List;

/**
 * One figure's change as cells, for the text and the page.
 *
 * @param name the figure, marked if it is an estimate
 * @param before its value for the first target
 * @param after its value for the other
 * @param change the change, in percent unless the figure was about zero
 * @param interval the change's 95% interval
 * @param verdict the verdict
 * @param needs how many calls would settle an unknown verdict, or empty
 */
record ChangeRow(
    String name,
    String before,
    String after,
    String change,
    String interval,
    String verdict,
    String needs) {

  /** A phase that is a smaller share of the call on both sides gets no row. */
  private static final double NOTICEABLE_SHARE = 0.01;

  /** Returns the changes that are worth a row. */
  static List<FigureChange> shown(StepComparison step) {
    return step.changes().stream().filter(change -> isNoticeable(change.figure(), step)).toList();
  }

  static ChangeRow of(FigureChange change) {
    String name = name(change.figure()) + (change.estimated() ? " ≈" : "");
    String verdict = Formats.label(change.verdict());
    String needs =
        change.callsNeeded() == null ? "" : "needs ~" + Formats.count(change.callsNeeded(), "call");
    FigureChange.Size size = change.size();
    if (size == null) {
      return new ChangeRow(
          name, Formats.ABSENT, Formats.ABSENT, Formats.ABSENT, "", verdict, needs);
    }
    boolean relative = size.beforeMs() > size.marginMs();
    return new ChangeRow(
        name,
        Changes.time(size.beforeMs()),
        Changes.time(size.afterMs()),
        text(size.changeMs(), size, relative),
        text(size.lowMs(), size, relative) + " to " + text(size.highMs(), size, relative),
        verdict,
        needs);
  }

  private static String text(double millis, FigureChange.Size size, boolean relative) {
    return relative ? Changes.percent(millis / size.beforeMs()) : Changes.signedTime(millis);
  }

  private static String name(Figure figure) {
    return switch (figure) {
      case TTFT -> "first token (TTFT)";
      case TPOT -> "per token (TPOT)";
      case DURATION -> "whole call";
      default -> Formats.label(figure);
    };
  }

  private static boolean isNoticeable(Figure figure, StepComparison step) {
    return FigureChange.MAIN.contains(figure)
        || largest(figure, step) > NOTICEABLE_SHARE * largest(Figure.DURATION, step);
  }

  private static double largest(Figure figure, StepComparison step) {
    return step.changes().stream()
        .filter(change -> change.figure() == figure)
        .map(FigureChange::size)
        .mapToDouble(size -> size == null ? 0 : Math.max(size.beforeMs(), size.afterMs()))
        .max()
        .orElse(0);
  }
}
