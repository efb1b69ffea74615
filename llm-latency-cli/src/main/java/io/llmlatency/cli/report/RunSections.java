package io.llmlatency.cli.report;

import io.llmlatency.call.Outcome;
import io.llmlatency.internal.report.GroupTables;
import io.llmlatency.internal.report.Sections;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.internal.text.Section.Line;
import io.llmlatency.internal.text.Section.Row;
import io.llmlatency.internal.text.Section.Tone;
import io.llmlatency.stats.Dimension;
import io.llmlatency.stats.Summary;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The library's sections, with what a whole run adds to them. */
final class RunSections {
  private RunSections() {}

  /** Returns what changed, or why a period could not be compared with the calls before it. */
  static List<Section> changes(Report report) {
    Period period = report.period();
    if (period == null || period.since() == null || !report.snapshot().changes().isEmpty()) {
      return Sections.changes(report.snapshot());
    }
    String why =
        "Unknown: none of the period's scenarios, endpoints and models has 30 calls before "
            + Formats.moment(period.since())
            + ".";
    return List.of(Section.ofLines("What changed", List.of(new Line(Tone.WARNING, why))));
  }

  /** Returns the timeline, unless the calls are a probe's, which are shown step by step instead. */
  static Optional<Section> timeline(Report report) {
    return report.sweeps().isEmpty() ? Timeline.of(report.timeline()) : Optional.empty();
  }

  /** Returns the tables of phases, groups and loads. */
  static List<Section> figures(Report report) {
    List<Section> sections = new ArrayList<>();
    report.total().phaseTable().ifPresent(table -> sections.add(table.withNotes(report.notes())));
    Set<Dimension> dimensions = EnumSet.allOf(Dimension.class);
    if (report.sweeps().stream().mapToLong(LoadCurve::calls).sum()
        == report.total().summary().calls()) {
      // A sweep's own table already has its scenarios and prompt sizes.
      dimensions.removeAll(Set.of(Dimension.SCENARIO, Dimension.PROMPT_BAND));
    }
    sections.addAll(GroupTables.by(dimensions, report.snapshot().percentiles().orElseThrow()));
    if (!report.loadCurves().isEmpty()) {
      sections.add(loads(report.loadCurves()));
    }
    sections.addAll(Sections.traces(report.snapshot()));
    Sections.floors(report.snapshot()).ifPresent(sections::add);
    return sections;
  }

  /** Returns the diagnosis. Its first line is the headline: in a sweep, the turning point. */
  static Section diagnosis(Report report) {
    Section section = Sections.diagnosis(report.snapshot()).orElse(null);
    if (section == null) {
      return Section.ofLines(
          "Diagnosis", List.of(strong(whyNoDiagnosis(report.total().summary()))));
    }
    List<LoadCurve> sweeps = report.sweeps();
    Optional<String> takeover = LoadText.headline(sweeps.isEmpty() ? report.loadCurves() : sweeps);
    List<Line> loads =
        Stream.concat(takeover.stream(), LoadText.sentences(sweeps).stream())
            .map(Line::plain)
            .toList();
    List<Line> lines = new ArrayList<>(section.lines());
    int findings = (int) lines.stream().takeWhile(line -> line.tone() != Tone.ADVICE).count();
    ForecastText.advice(report).ifPresent(text -> lines.add(findings, new Line(Tone.ADVICE, text)));
    lines.addAll(!sweeps.isEmpty() && takeover.isPresent() ? 0 : findings, loads);
    if (!report.unsustainableSteps().isEmpty()) {
      lines.add(
          new Line(
              Tone.WARNING,
              "Unsustainable: the queue was still growing at the end of \"%s\", so a longer run would be slower still."
                  .formatted(String.join("\" and of \"", report.unsustainableSteps()))));
    }
    if (report.calibrationWarning() != null) {
      lines.add(new Line(Tone.WARNING, report.calibrationWarning()));
    }
    lines.set(0, strong(lines.get(0).text()));
    return section.withLines(lines);
  }

  private static Section loads(List<LoadCurve> curves) {
    List<LoadCurve.Point> points =
        curves.stream().flatMap(curve -> curve.points().stream()).toList();
    Section table =
        GroupTables.of(
            "By load",
            points.stream().map(point -> Map.entry(point.load(), point.figures())).toList());
    boolean hasObjectives = points.stream().anyMatch(point -> point.meetsObjectives() != null);
    boolean judged = hasObjectives || points.stream().anyMatch(LoadCurve.Point::unsustainable);
    Iterator<Row> plainRows = table.rows().iterator();
    List<Row> rows = new ArrayList<>();
    for (LoadCurve curve : curves) {
      if (!curve.name().isEmpty()) {
        rows.add(Row.heading(curve.name()));
      }
      for (LoadCurve.Point point : curve.points()) {
        Row row = plainRows.next();
        Boolean met = point.meetsObjectives();
        String result =
            point.unsustainable() ? "unsustainable" : met == null ? "" : met ? "met" : "missed";
        Tone tone = point.load().equals(curve.loadTakesOverAt()) ? Tone.STRONG : row.tone();
        rows.add(new Row(tone, judged ? append(row.cells(), result) : row.cells(), row.bar()));
      }
    }
    return new Section(
        table.title(),
        List.of(),
        judged ? append(table.head(), hasObjectives ? "SLO" : "") : table.head(),
        rows,
        List.of());
  }

  private static String whyNoDiagnosis(Summary total) {
    if (total.calls() == 0) {
      return "There are no calls to judge.";
    }
    return total.calls(Outcome.OK) > 0
        ? "No call shows the server's pace: those that succeeded were read slowly, or took no time."
        : "No call succeeded.";
  }

  private static Line strong(String text) {
    return new Line(Tone.STRONG, text);
  }

  private static List<String> append(List<String> cells, String last) {
    return Stream.concat(cells.stream(), Stream.of(last)).toList();
  }
}
