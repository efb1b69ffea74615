package io.llmlatency.cli.render;

import io.llmlatency.call.Figure;
import io.llmlatency.call.Outcome;
import io.llmlatency.cli.report.Report;
import io.llmlatency.cli.report.Workload;
import io.llmlatency.report.Figures;
import io.llmlatency.stats.Summary;
import io.llmlatency.text.Formats;
import io.llmlatency.text.Section;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** States the workload. */
final class WorkloadText {
  private WorkloadText() {}

  /** Returns the calls, their target and their time, as in a title. */
  static String title(Workload workload, Figures total) {
    String title = Formats.count(total.summary().calls(), "call") + workload.subject();
    Instant from = workload.from();
    Instant to = workload.to();
    return from == null || to == null
        ? title
        : title + ", in " + length(Duration.between(from, to)) + " from " + Formats.moment(from);
  }

  static List<Section.Line> lines(Report report) {
    List<Section.Line> lines = new ArrayList<>();
    if (report.total().summary().calls() > 0) {
      lines.add(Section.Line.plain(sizes(report.workload())));
      if (!report.poolsTargets()) {
        lines.add(Section.Line.plain(throughput(report.workload(), report.total())));
      }
      outcomes(report).ifPresent(lines::add);
      guard(report.workload()).map(Section.Line::plain).ifPresent(lines::add);
    }
    report.apart().forEach(group -> lines.add(Section.Line.plain(uncounted(group))));
    return lines;
  }

  private static String sizes(Workload workload) {
    List<String> parts = new ArrayList<>();
    add(
        parts,
        workload.promptsSizedByBytes() ? "prompts of about " : "prompts of ",
        workload.promptTokens(),
        " tokens");
    add(parts, "answers of ", workload.outputTokens(), " tokens");
    add(parts, "max_tokens ", workload.maxTokens(), "");
    double streamed = workload.streamedShare();
    parts.add(
        streamed == 1
            ? "streamed"
            : streamed == 0 ? "not streamed" : Formats.percent(streamed) + " streamed");
    return (parts.get(0).startsWith("max_")
            ? "With " + String.join(", ", parts)
            : Formats.capitalised(String.join(", ", parts)))
        + ".";
  }

  private static String throughput(Workload workload, Figures total) {
    List<String> parts = new ArrayList<>();
    add(parts, "", workload.inFlight(), " in flight");
    parts.add(total.throughput());
    return String.join(", ", parts) + ".";
  }

  private static Optional<Section.Line> outcomes(Report report) {
    Summary total = report.total().summary();
    long givenUp = total.calls() - total.failures() - total.calls(Outcome.OK);
    List<String> parts = new ArrayList<>();
    if (total.failures() > 0) {
      String causes =
          report.workload().errors().entrySet().stream()
              .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
              .map(error -> error.getKey() + " ×" + Formats.count(error.getValue()))
              .collect(Collectors.joining(", "));
      parts.add(Formats.count(total.failures(), "call") + " failed: " + causes + ".");
    }
    if (givenUp > 0) {
      parts.add(Formats.count(givenUp, "call") + " cancelled or abandoned.");
    }
    Section.Tone tone = total.failures() > 0 ? Section.Tone.BAD : Section.Tone.PLAIN;
    return parts.isEmpty()
        ? Optional.empty()
        : Optional.of(new Section.Line(tone, String.join(" ", parts)));
  }

  private static Optional<String> guard(Workload workload) {
    String decisions =
        workload.guardDecisions().entrySet().stream()
            .map(calls -> Formats.label(calls.getKey()) + " ×" + Formats.count(calls.getValue()))
            .collect(Collectors.joining(", "));
    return decisions.isEmpty() ? Optional.empty() : Optional.of("Queue guard: " + decisions + ".");
  }

  private static String uncounted(Report.Uncounted group) {
    Summary figures = group.figures().summary();
    List<String> parts = new ArrayList<>(List.of(Formats.count(figures.calls(), "call")));
    if (figures.failures() > 0) {
      parts.add(figures.failures() + " failed");
    }
    String slowest = figures.calls() > 1 ? "up to " : "";
    for (Figure figure : List.of(Figure.TTFT, Figure.DURATION)) {
      if (figures.of(figure).count() > 0) {
        parts.add(
            group.figures().label(figure) + " " + slowest + Formats.time(figures.of(figure).max()));
      }
    }
    return Formats.capitalised(group.name()) + ", not counted: " + String.join(", ", parts) + ".";
  }

  private static String length(Duration run) {
    if (run.toMinutes() < 2) {
      return Formats.time(run);
    } else if (run.toHours() < 2) {
      return run.toMinutes() + " min";
    }
    return run.toDays() < 2
        ? run.toHours() + " h " + run.toMinutesPart() + " min"
        : run.toDays() + " days";
  }

  private static void add(
      List<String> parts, String before, Workload.@Nullable Range range, String unit) {
    if (range != null) {
      parts.add(before + range.text(unit));
    }
  }
}
