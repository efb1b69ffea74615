package io.llmlatency.cli.report;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.report.Sections;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A report for a terminal. It begins with the answer, and ends with the diagnosis or comparison.
 */
public final class TextReport {
  private static final int WATERFALL_WIDTH = 50;

  private TextReport() {}

  /** Returns the whole report. */
  public static String of(Report report, boolean coloured) {
    List<Section> sections = new ArrayList<>();
    Sections.summary(Answer.of(report)).ifPresent(sections::add);
    sections.addAll(RunSections.changes(report));
    Section overview = WorkloadText.overview(report);
    if (report.poolsTargets()) {
      sections.add(overview.withNotes(report.notes()));
    } else {
      sections.add(overview);
      sections.addAll(RunSections.figures(report));
      RunSections.timeline(report).ifPresent(sections::add);
    }
    Sections.objectives(report.snapshot()).ifPresent(sections::add);
    Sections.alerts(report.snapshot()).ifPresent(sections::add);
    Sections.timeouts(report.snapshot()).ifPresent(sections::add);
    if (!report.poolsTargets()) {
      sections.add(RunSections.diagnosis(report));
    }
    // A forecast that was asked for comes last. Otherwise the diagnosis does.
    int place = sections.size() - (report.forecast() == null ? 1 : 0);
    ForecastText.section(report).ifPresent(forecast -> sections.add(place, forecast));
    Comparison comparison = report.comparison();
    if (comparison != null) {
      sections.addAll(ComparisonSections.of(comparison));
    }
    return sections.stream().map(section -> section.toText(coloured)).collect(Collectors.joining());
  }

  /** Returns one call's phases, each at its place in time, and its slowdown. */
  public static String waterfall(String title, CallRecord call, boolean coloured) {
    String heading = title + ": " + Formats.time(call.duration());
    StringBuilder text = new StringBuilder(Section.ofLines(heading, List.of()).toText(coloured));
    double whole = Math.max(1, (double) call.duration().toNanos());
    Duration start = Duration.ZERO;
    for (Map.Entry<Phase, Duration> entry : call.phases().entrySet()) {
      Phase phase = entry.getKey();
      int from = (int) Math.round(start.toNanos() / whole * WATERFALL_WIDTH);
      start = start.plus(entry.getValue());
      int length = (int) Math.round(start.toNanos() / whole * WATERFALL_WIDTH) - from;
      String bar = length == 0 ? "▏" : Section.bar(phase, length, coloured);
      text.append(waterfallRow(Figure.of(phase), entry.getValue(), call, " ".repeat(from) + bar));
    }
    call.slowdown()
        .map(
            time ->
                waterfallRow(
                    Figure.SLOWDOWN,
                    time,
                    call,
                    "of that prefill and decode, beyond an idle server's"))
        .ifPresent(text::append);
    return text.toString();
  }

  private static String waterfallRow(Figure figure, Duration time, CallRecord call, String rest) {
    String name = Formats.label(figure) + (figure.isEstimateIn(call) ? " (estimated)" : "");
    return String.format(Locale.ROOT, "  %-20s %8s  %s\n", name, Formats.time(time), rest);
  }
}
