package io.llmlatency.cli.report;

import static java.util.stream.Collectors.joining;

import io.llmlatency.call.Figure;
import io.llmlatency.call.Outcome;
import io.llmlatency.cli.workload.Cost;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.internal.text.Section.Line;
import io.llmlatency.internal.text.Section.Tone;
import io.llmlatency.stats.Summary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** States the workload, and how that of another run differs. */
final class WorkloadText {
  /** Sampled traffic's streamed share varies by less than this from run to run. */
  private static final double STREAMING_TOLERANCE = 0.1;

  private WorkloadText() {}

  /** Returns the workload under a title that gives the calls, their target and their time. */
  static Section overview(Report report) {
    Workload workload = report.workload();
    Summary total = report.total().summary();
    String title = Formats.count(total.calls(), "call") + workload.subject();
    List<Line> lines = new ArrayList<>();
    if (total.calls() > 0) {
      title +=
          ", in "
              + Cost.length(Duration.between(total.from(), total.to()))
              + " from "
              + Formats.moment(total.from());
      lines.add(Line.plain(sizes(workload)));
      if (!report.poolsTargets()) {
        String inFlight = workload.inFlight.text().map(text -> text + ", ").orElse("");
        lines.add(Line.plain(inFlight + report.total().throughput() + "."));
      }
    }
    if (total.failures() > 0) {
      String causes =
          counted(
              workload.errors.entrySet().stream()
                  .sorted(Map.Entry.<String, Long>comparingByValue().reversed()));
      lines.add(
          new Line(Tone.BAD, Formats.count(total.failures(), "call") + " failed: " + causes + "."));
    }
    long givenUp = total.calls() - total.failures() - total.calls(Outcome.OK);
    if (givenUp > 0) {
      lines.add(Line.plain(Formats.count(givenUp, "call") + " cancelled or abandoned."));
    }
    if (!workload.guardDecisions.isEmpty()) {
      String decisions = counted(workload.guardDecisions.entrySet().stream());
      lines.add(Line.plain("Queue guard: " + decisions.toLowerCase(Locale.ROOT) + "."));
    }
    report.apart().forEach(group -> lines.add(Line.plain(uncounted(group))));
    return Section.ofLines(title, lines);
  }

  /** Returns a sentence for each way in which two runs differ. */
  static List<String> differences(Workload before, Workload now) {
    List<String> sentences = new ArrayList<>();
    difference("Prompt sizes differ", before.promptTokens, now.promptTokens)
        .ifPresent(sentences::add);
    difference("max_tokens differs", before.maxTokens, now.maxTokens).ifPresent(sentences::add);
    difference("Concurrency differs", before.inFlight, now.inFlight).ifPresent(sentences::add);
    if (Math.abs(before.streamedShare() - now.streamedShare()) > STREAMING_TOLERANCE) {
      sentences.add(
          "Streaming differs: %s of calls before, %s now."
              .formatted(
                  Formats.percent(before.streamedShare()), Formats.percent(now.streamedShare())));
    }
    return sentences;
  }

  private static Optional<String> difference(String what, Counts before, Counts now) {
    String none = "not recorded";
    return before.isLike(now)
        ? Optional.empty()
        : Optional.of(
            "%s: %s before, %s now."
                .formatted(what, before.text().orElse(none), now.text().orElse(none)));
  }

  private static String sizes(Workload workload) {
    List<String> parts = new ArrayList<>();
    String about = workload.promptsSizedByBytes ? "about " : "";
    workload.promptTokens.text().ifPresent(text -> parts.add("prompts of " + about + text));
    workload.outputTokens.text().ifPresent(text -> parts.add("answers of " + text));
    String with = parts.isEmpty() ? "with " : "";
    workload.maxTokens.text().ifPresent(text -> parts.add(with + "max_tokens " + text));
    double streamed = workload.streamedShare();
    parts.add(
        (streamed == 1 ? "" : streamed == 0 ? "not " : Formats.percent(streamed) + " ")
            + "streamed");
    return Formats.capitalised(String.join(", ", parts)) + ".";
  }

  private static String counted(Stream<? extends Map.Entry<?, Long>> counts) {
    return counts
        .map(each -> each.getKey() + " ×" + Formats.count(each.getValue()))
        .collect(joining(", "));
  }

  private static String uncounted(Report.Uncounted group) {
    Summary figures = group.figures().summary();
    List<String> parts = new ArrayList<>(List.of(Formats.count(figures.calls(), "call")));
    if (figures.failures() > 0) {
      parts.add(figures.failures() + " failed");
    }
    String slowest = figures.calls() > 1 ? " up to " : " ";
    for (Figure figure : List.of(Figure.TTFT, Figure.DURATION)) {
      figures
          .of(figure)
          .max()
          .ifPresent(max -> parts.add(group.figures().label(figure) + slowest + Formats.time(max)));
    }
    return Formats.capitalised(group.name()) + ", not counted: " + String.join(", ", parts) + ".";
  }
}
