package io.llmlatency.cli.render;

import io.llmlatency.call.Phase;
import io.llmlatency.cli.comparison.Changes;
import io.llmlatency.cli.comparison.FigureChange;
import io.llmlatency.cli.comparison.MeanCall;
import io.llmlatency.cli.comparison.Side;
import io.llmlatency.cli.comparison.StepComparison;
import io.llmlatency.cli.report.Comparison;
import io.llmlatency.text.Formats;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The values for {@code comparison.mustache}, which draws the targets side by side. */
final class ComparisonPage {
  /** An interval is drawn on a logarithmic scale that reaches this factor to either side. */
  private static final double PLOTTED_FACTOR = 4;

  private static final double VISIBLE_SHARE = 0.005;

  private ComparisonPage() {}

  static Map<String, Object> of(Comparison comparison) {
    List<StepComparison> decisive = comparison.decisiveSteps();
    List<Side> sides = ComparisonSections.sides(decisive);
    return Map.of(
        "conclusions", comparison.conclusions().stream().map(ComparisonPage::conclusion).toList(),
        "targets", sides.stream().map(side -> target(comparison, side, sides)).toList(),
        "key", key(sides),
        "warnings", sentences(comparison.warnings()),
        "throughput", HtmlReport.sections(Stream.of(ComparisonSections.throughput(comparison))),
        "steps",
            comparison.steps().stream().map(step -> step(step, decisive.contains(step))).toList(),
        "legend", ComparisonSections.LEGEND);
  }

  /** The answer comes before the colon, and is set larger than its causes. */
  private static Map<String, String> conclusion(String sentence) {
    int split = sentence.indexOf(": ") + 1;
    return Map.of(
        "answer", HtmlReport.sentence(sentence.substring(0, split)),
        "causes", HtmlReport.sentence(sentence.substring(split)));
  }

  private static Map<String, Object> target(Comparison comparison, Side side, List<Side> all) {
    MeanCall call = side.meanCall();
    return Map.of(
        "name", side.name(),
        "what", comparison.targets().getOrDefault(side.name(), ""),
        "duration", call == null ? Formats.ABSENT : Changes.time(call.durationMs()),
        "bar", call == null ? List.of() : HtmlReport.bar(call.shares()),
        "length",
            percent(ComparisonSections.bar(side, all).values().stream().mapToDouble(x -> x).sum()));
  }

  private static List<Map<String, String>> key(List<Side> sides) {
    List<MeanCall> calls =
        sides.stream().flatMap(side -> Stream.ofNullable(side.meanCall())).toList();
    boolean estimated = calls.stream().anyMatch(MeanCall::estimated);
    return Arrays.stream(Phase.values())
        .filter(
            phase ->
                calls.stream()
                    .anyMatch(call -> call.shares().getOrDefault(phase, 0.0) >= VISIBLE_SHARE))
        .map(
            phase ->
                Map.of(
                    "phase",
                    Formats.label(phase),
                    "mark",
                    estimated && (phase == Phase.QUEUE || phase == Phase.PREFILL)
                        ? " (estimated)"
                        : ""))
        .toList();
  }

  private static Map<String, Object> step(StepComparison step, boolean open) {
    return Map.of(
        "title", ComparisonSections.title(step),
        "open", open,
        "first", step.before().name(),
        "second", step.after().name(),
        "notes", sentences(step.notes()),
        "tables", StepComparison.PERCENTILES.stream().map(rank -> table(step, rank)).toList());
  }

  private static Map<String, Object> table(StepComparison step, int percentile) {
    return Map.of(
        "heading",
        percentile == 50 ? "Typical (P50)" : "Slow (P95)",
        "rows",
        ChangeRow.shown(step).stream()
            .filter(change -> change.percentile() == percentile)
            .map(ComparisonPage::row)
            .toList());
  }

  private static Map<String, Object> row(FigureChange change) {

    return Map.of(
        "cells", ChangeRow.of(change),
        "kind", FigureChange.MAIN.contains(change.figure()) ? "main" : "part",
        "plot", Stream.ofNullable(change.size()).map(ComparisonPage::plot).toList());
  }

  private static Map<String, String> plot(FigureChange.Size size) {
    double from = position(size.lowMs(), size);
    return Map.of(
        "from", percent(from),
        "width", percent(position(size.highMs(), size) - from),
        "at", percent(position(size.changeMs(), size)));
  }

  /** Returns where a change lies, from 0 to 1. A figure near zero is scaled by its margin. */
  private static double position(double changeMillis, FigureChange.Size size) {
    double base = Math.max(size.beforeMs(), size.marginMs());
    double factor = base == 0 ? 1 : Math.max(0, 1 + changeMillis / base);
    return Math.max(0, Math.min(1, 0.5 + Math.log(factor) / Math.log(PLOTTED_FACTOR) / 2));
  }

  private static List<String> sentences(List<String> texts) {
    return texts.stream().map(HtmlReport::sentence).toList();
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f", share * 100);
  }
}
