package io.llmlatency.cli.report;

import io.llmlatency.call.Figure;
import io.llmlatency.cli.comparison.Side;
import io.llmlatency.cli.comparison.StepComparison;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.stats.Summary;
import java.util.List;
import java.util.Map;

/** The values for {@code comparison.mustache}, which draws the targets side by side. */
final class ComparisonPage {
  private ComparisonPage() {}

  static Map<String, Object> of(Comparison comparison) {
    List<StepComparison> decisive = comparison.decisiveSteps();
    List<Side> sides = ComparisonSections.sides(decisive);
    List<Summary> calls = sides.stream().map(Side::summary).toList();
    return Map.of(
        "conclusions", comparison.conclusions().stream().map(ComparisonPage::conclusion).toList(),
        "targets", sides.stream().map(side -> target(comparison, side, sides)).toList(),
        "key", Page.key(calls, calls.stream().map(Summary::phaseShares).toList()),
        "warnings", comparison.warnings(),
        "throughput", Page.section(ComparisonSections.throughput(comparison)),
        "steps",
            comparison.steps().stream().map(step -> step(step, decisive.contains(step))).toList(),
        "legend", ComparisonSections.LEGEND);
  }

  /** The answer comes before the colon, and is set larger than its causes. */
  private static Map<String, String> conclusion(String sentence) {
    int split = sentence.indexOf(": ") + 1;
    return Map.of("answer", sentence.substring(0, split), "causes", sentence.substring(split));
  }

  private static Map<String, Object> target(Comparison comparison, Side side, List<Side> all) {
    return Map.of(
        "name", side.name(),
        "what", comparison.targets().getOrDefault(side.name(), ""),
        "duration", Formats.time(side.summary().of(Figure.DURATION).mean()),
        "bar", Page.bar(side.summary().phaseShares()),
        "length", ComparisonSections.bar(side, all).values().stream().reduce(0.0, Double::sum));
  }

  private static Map<String, Object> step(StepComparison step, boolean open) {
    return Map.of(
        "title",
        ComparisonSections.title(step),
        "open",
        open,
        "step",
        step,
        "tables",
        List.of(table("Typical (P50)", 50, step), table("Slow (P95)", 95, step)));
  }

  private static Map<String, Object> table(String heading, int percentile, StepComparison step) {
    List<ChangeRow> rows =
        ChangeRow.shown(step).filter(row -> row.source().percentile() == percentile).toList();
    return Map.of("heading", heading, "rows", rows);
  }
}
