package io.llmlatency.cli.render;

import io.llmlatency.call.Figure;
import io.llmlatency.call.Phase;
import io.llmlatency.cli.comparison.Changes;
import io.llmlatency.cli.comparison.FigureChange;
import io.llmlatency.cli.comparison.MeanCall;
import io.llmlatency.cli.comparison.Side;
import io.llmlatency.cli.comparison.StepComparison;
import io.llmlatency.cli.report.Comparison;
import io.llmlatency.text.Formats;
import io.llmlatency.text.Section;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A comparison as tables and sentences. */
final class ComparisonSections {
  static final String LEGEND =
      "\"same\" means that the 95%% interval is within ±%s or, except per token, ±%d ms. ≈ marks an estimate."
          .formatted(Formats.percent(FigureChange.MARGIN), FigureChange.MARGIN_MILLIS);

  private static final List<Column> COLUMNS =
      List.of(
          new Column("calls", side -> Formats.count(side.calls())),
          new Column(
              "failed", side -> side.failures() == 0 ? null : Formats.count(side.failures())),
          new Column("done/s", side -> number(side.callsPerSecond())),
          new Column("goodput/s", side -> number(side.goodput())),
          new Column("tokens/s", side -> number(side.outputTokensPerSecond())),
          new Column(
              "mean call",
              side -> side.meanCall() == null ? null : Changes.time(side.meanCall().durationMs())),
          new Column(
              "SLO",
              side ->
                  side.meetsObjectives() == null
                      ? null
                      : side.meetsObjectives() ? "met" : "missed"),
          new Column("", side -> side.unsustainable() ? "unsustainable" : null));

  private record Column(String name, Function<Side, @Nullable String> cell) {}

  private ComparisonSections() {}

  /** Returns the tables for a terminal. Of a sweep, only the decisive steps list their phases. */
  static List<Section> tables(Comparison comparison) {
    List<Section> sections =
        new ArrayList<>(List.of(throughput(comparison).withLines(targets(comparison))));
    List<StepComparison> decisive = comparison.decisiveSteps();
    comparison.steps().forEach(step -> sections.add(verdicts(step, decisive.contains(step))));
    int last = sections.size() - 1;
    sections.set(last, sections.get(last).withNotes(List.of(LEGEND)));
    return sections;
  }

  /** Returns the sentences that end the report. */
  static Section conclusions(Comparison comparison) {
    return Section.ofLines(
        "Conclusion",
        comparison.conclusions().stream()
            .map(text -> new Section.Line(Section.Tone.STRONG, text))
            .toList());
  }

  /** Says what each letter stands for, and how the workloads differ. */
  static List<Section.Line> targets(Comparison comparison) {
    List<Section.Line> lines = new ArrayList<>();
    comparison.targets().forEach((name, what) -> lines.add(Section.Line.plain(name + ": " + what)));
    for (String warning : comparison.warnings()) {
      lines.add(new Section.Line(Section.Tone.WARNING, "Not like for like. " + warning));
    }
    return lines;
  }

  /** Returns each target's rates and mean call, load by load. An empty column is left out. */
  static Section throughput(Comparison comparison) {
    List<Side> sides = sides(comparison.steps());
    List<Column> columns =
        COLUMNS.stream()
            .filter(column -> sides.stream().map(column.cell()).anyMatch(Objects::nonNull))
            .toList();
    List<Section.Row> rows = new ArrayList<>();
    for (String load :
        comparison.steps().stream().map(ComparisonSections::load).distinct().toList()) {
      List<Side> atLoad =
          sides(comparison.steps().stream().filter(step -> load(step).equals(load)).toList());
      if (comparison.hasSeveralLoads()) {
        rows.add(Section.Row.heading(load));
      }
      for (Side side : atLoad) {
        Stream<String> cells =
            columns.stream()
                .map(column -> Objects.requireNonNullElse(column.cell().apply(side), ""));
        rows.add(
            new Section.Row(
                side.unsustainable() ? Section.Tone.WARNING : Section.Tone.PLAIN,
                Stream.concat(Stream.of(side.name()), cells).toList(),
                bar(side, atLoad)));
      }
    }
    List<String> head = Stream.concat(Stream.of(""), columns.stream().map(Column::name)).toList();
    return new Section("Throughput", List.of(), head, rows, List.of());
  }

  static String title(StepComparison step) {
    return step.after().name()
        + " against "
        + step.before().name()
        + (step.load() == null ? "" : ": " + step.load());
  }

  /** Returns the sides of some steps, each once. */
  static List<Side> sides(List<StepComparison> steps) {
    Map<List<String>, Side> sides = new LinkedHashMap<>();
    for (StepComparison step : steps) {
      Stream.of(step.before(), step.after())
          .forEach(side -> sides.putIfAbsent(List.of(load(step), side.name()), side));
    }
    return List.copyOf(sides.values());
  }

  /** Returns a side's phases as shares of the longest mean call, so that bars can be compared. */
  static Map<Phase, Double> bar(Side side, List<Side> all) {
    double longest =
        all.stream()
            .map(Side::meanCall)
            .mapToDouble(call -> call == null ? 0 : call.durationMs())
            .max()
            .orElse(0);
    Map<Phase, Double> bar = new EnumMap<>(Phase.class);
    MeanCall call = side.meanCall();
    if (call != null) {
      call.shares().forEach((phase, share) -> bar.put(phase, share * call.durationMs() / longest));
    }
    return bar;
  }

  private static Section verdicts(StepComparison step, boolean withPhases) {
    List<Section.Row> rows = new ArrayList<>();
    for (FigureChange change : ChangeRow.shown(step)) {
      ChangeRow row = ChangeRow.of(change);
      if (withPhases || FigureChange.MAIN.contains(change.figure())) {
        rows.add(
            new Section.Row(
                tone(change),
                List.of(
                    change.percentile() == 50 ? row.name() : "",
                    "P" + change.percentile(),
                    row.before(),
                    row.after(),
                    row.change(),
                    row.interval(),
                    row.verdict(),
                    row.needs()),
                Map.of()));
      }
    }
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
    List<Section.Line> notes =
        step.notes().stream().map(note -> new Section.Line(Section.Tone.WARNING, note)).toList();
    return new Section(title(step), notes, head, rows, List.of());
  }

  private static Section.Tone tone(FigureChange change) {
    return switch (change.verdict()) {
      case FASTER -> Section.Tone.ADVICE;
      case SLOWER -> Section.Tone.BAD;
      case SAME, UNKNOWN ->
          change.figure() == Figure.DURATION ? Section.Tone.STRONG : Section.Tone.PLAIN;
    };
  }

  private static String load(StepComparison step) {
    return Objects.requireNonNullElse(step.load(), "");
  }

  private static @Nullable String number(@Nullable Double value) {
    return value == null ? null : Formats.number(value);
  }
}
