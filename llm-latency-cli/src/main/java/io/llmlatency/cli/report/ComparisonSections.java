package io.llmlatency.cli.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.llmlatency.call.Figure;
import io.llmlatency.call.Phase;
import io.llmlatency.cli.comparison.FigureChange;
import io.llmlatency.cli.comparison.MeanCall;
import io.llmlatency.cli.comparison.Side;
import io.llmlatency.cli.comparison.StepComparison;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.internal.text.Section.Line;
import io.llmlatency.internal.text.Section.Row;
import io.llmlatency.internal.text.Section.Tone;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A comparison as tables and sentences. */
final class ComparisonSections {
  static final String LEGEND =
      "\"same\" means that the 95%% interval is within ±%s or, except per token, ±%d ms. ≈ marks an estimate."
          .formatted(Formats.percent(FigureChange.MARGIN), FigureChange.MARGIN_MILLIS);

  private static final List<String> THROUGHPUT_HEAD =
      List.of("", "calls", "failed", "done/s", "goodput/s", "tokens/s", "mean call", "SLO", "");

  private ComparisonSections() {}

  /** Returns the parts for a terminal. Of a sweep, only the decisive steps list their phases. */
  static List<Section> of(Comparison comparison) {
    List<Line> targets = new ArrayList<>();
    comparison.targets().forEach((name, what) -> targets.add(Line.plain(name + ": " + what)));
    comparison
        .warnings()
        .forEach(text -> targets.add(new Line(Tone.WARNING, "Not like for like. " + text)));
    List<Section> sections = new ArrayList<>(List.of(throughput(comparison).withLines(targets)));
    List<StepComparison> decisive = comparison.decisiveSteps();
    comparison.steps().forEach(step -> sections.add(verdicts(step, decisive.contains(step))));
    int last = sections.size() - 1;
    sections.set(last, sections.get(last).withNotes(List.of(LEGEND)));
    sections.add(
        Section.ofLines(
            "Conclusion",
            comparison.conclusions().stream().map(text -> new Line(Tone.STRONG, text)).toList()));
    return sections;
  }

  /** Returns each target's rates and mean call, load by load. An empty column is left out. */
  static Section throughput(Comparison comparison) {
    List<Side> all = sides(comparison.steps());
    List<Integer> shown =
        IntStream.range(0, THROUGHPUT_HEAD.size())
            .filter(i -> all.stream().anyMatch(side -> !cells(side).get(i).isEmpty()))
            .boxed()
            .toList();
    List<Row> rows = new ArrayList<>();
    for (List<StepComparison> atLoad :
        comparison.steps().stream()
            .collect(groupingBy(step -> String.valueOf(step.load()), LinkedHashMap::new, toList()))
            .values()) {
      if (comparison.hasSeveralLoads()) {
        rows.add(Row.heading(requireNonNull(atLoad.get(0).load())));
      }
      List<Side> sides = sides(atLoad);
      for (Side side : sides) {
        Tone tone = side.unsustainable() ? Tone.WARNING : Tone.PLAIN;
        rows.add(new Row(tone, shown.stream().map(cells(side)::get).toList(), bar(side, sides)));
      }
    }
    List<String> head = shown.stream().map(THROUGHPUT_HEAD::get).toList();
    return new Section("Throughput", List.of(), head, rows, List.of());
  }

  static String title(StepComparison step) {
    String load = step.load() == null ? "" : ": " + step.load();
    return step.after().name() + " against " + step.before().name() + load;
  }

  /** Returns the sides of some steps, each once. */
  static List<Side> sides(List<StepComparison> steps) {
    Map<String, Side> sides = new LinkedHashMap<>();
    for (StepComparison step : steps) {
      sides.putIfAbsent(step.before().name() + step.load(), step.before());
      sides.putIfAbsent(step.after().name() + step.load(), step.after());
    }
    return List.copyOf(sides.values());
  }

  static Map<Phase, Double> bar(Side side, List<Side> all) {
    return MeanCall.bar(side.summary(), all.stream().map(Side::summary).toList());
  }

  private static List<String> cells(Side side) {
    return List.of(
        side.name(),
        Formats.count(side.calls()),
        side.failures() == 0 ? "" : Formats.count(side.failures()),
        number(side.callsPerSecond()),
        number(side.goodput()),
        number(side.outputTokensPerSecond()),
        side.summary().of(Figure.DURATION).mean().map(Formats::time).orElse(""),
        side.meetsObjectives() == null ? "" : side.meetsObjectives() ? "met" : "missed",
        side.unsustainable() ? "unsustainable" : "");
  }

  private static Section verdicts(StepComparison step, boolean withPhases) {
    List<String> head =
        List.of(
            "",
            "",
            step.before().name(),
            step.after().name(),
            "change",
            "95% interval",
            "verdict",
            "");
    List<Row> rows =
        ChangeRow.shown(step)
            .filter(row -> withPhases || row.isMain())
            .map(ComparisonSections::row)
            .toList();
    List<Line> notes = step.notes().stream().map(note -> new Line(Tone.WARNING, note)).toList();
    return new Section(title(step), notes, head, rows, List.of());
  }

  private static Row row(ChangeRow row) {
    FigureChange change = row.source();
    Tone tone =
        switch (change.verdict()) {
          case FASTER -> Tone.ADVICE;
          case SLOWER -> Tone.BAD;
          case SAME, UNKNOWN -> change.figure() == Figure.DURATION ? Tone.STRONG : Tone.PLAIN;
        };
    List<String> cells =
        List.of(
            change.percentile() == 50 ? row.name() : "",
            "P" + change.percentile(),
            row.before(),
            row.after(),
            row.change(),
            row.interval(),
            Formats.label(change.verdict()),
            row.needs());
    return new Row(tone, cells, Map.of());
  }

  private static String number(@Nullable Double value) {
    return value == null ? "" : Formats.number(value);
  }
}
