package io.llmlatency.cli.report;

import io.llmlatency.call.Figure;
import io.llmlatency.cli.comparison.Changes;
import io.llmlatency.cli.comparison.FigureChange;
import io.llmlatency.cli.comparison.StepComparison;
import io.llmlatency.internal.report.Figures;
import io.llmlatency.internal.text.Formats;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One figure's change as cells, for the text and the page.
 *
 * @param source the change
 * @param name the figure, marked if it is an estimate
 * @param before its value for the first target
 * @param after its value for the other
 * @param change the change, in percent unless the figure was about zero
 * @param interval the change's 95% interval
 */
record ChangeRow(
    FigureChange source, String name, String before, String after, String change, String interval) {
  /** A phase that is a smaller share of the call on both sides gets no row. */
  private static final double NOTICEABLE_SHARE = 0.01;

  /** An interval is drawn on a logarithmic scale that reaches this factor to either side. */
  private static final double PLOTTED_FACTOR = 4;

  /** Where the interval and the change are drawn, as shares of the plot's width. */
  record Plot(double from, double width, double at) {}

  /** Returns the changes that are worth a row. */
  static Stream<ChangeRow> shown(StepComparison step) {
    double least = NOTICEABLE_SHARE * largest(Figure.DURATION, step);
    return step.changes().stream()
        .map(ChangeRow::from)
        .filter(row -> row.isMain() || largest(row.source.figure(), step) > least);
  }

  boolean isMain() {
    return FigureChange.MAIN.contains(source.figure());
  }

  /** How many calls would settle an unknown verdict, or empty. */
  String needs() {
    return source.callsNeeded() == null
        ? ""
        : "needs ~" + Formats.count(source.callsNeeded(), "call");
  }

  @Nullable Plot plot() {
    FigureChange.Size size = source.size();
    if (size == null) {
      return null;
    }
    double from = position(size.lowMs(), size);
    return new Plot(from, position(size.highMs(), size) - from, position(size.changeMs(), size));
  }

  private static ChangeRow from(FigureChange change) {
    String name = Figures.name(change.figure()) + (change.estimated() ? " ≈" : "");
    FigureChange.Size size = change.size();
    if (size == null) {
      return new ChangeRow(change, name, Formats.ABSENT, Formats.ABSENT, Formats.ABSENT, "");
    }
    return new ChangeRow(
        change,
        name,
        Changes.time(size.beforeMs()),
        Changes.time(size.afterMs()),
        text(size.changeMs(), size),
        text(size.lowMs(), size) + " to " + text(size.highMs(), size));
  }

  private static String text(double millis, FigureChange.Size size) {
    return size.beforeMs() > size.marginMs()
        ? Changes.percent(millis / size.beforeMs())
        : Changes.signedTime(millis);
  }

  /** Returns where a change lies, from 0 to 1. A figure near zero is scaled by its margin. */
  private static double position(double changeMillis, FigureChange.Size size) {
    double base = Math.max(size.beforeMs(), size.marginMs());
    double factor = base == 0 ? 1 : Math.max(0, 1 + changeMillis / base);
    return Math.max(0, Math.min(1, 0.5 + Math.log(factor) / Math.log(PLOTTED_FACTOR) / 2));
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
