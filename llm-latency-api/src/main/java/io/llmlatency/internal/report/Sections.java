package io.llmlatency.internal.report;

import io.llmlatency.alert.Alert;
import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.alert.WorkloadChange;
import io.llmlatency.call.Figure;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.objective.Compliance;
import io.llmlatency.objective.Objective;
import io.llmlatency.objective.ObjectiveSnapshot;
import io.llmlatency.report.Snapshot;
import io.llmlatency.stats.Dimension;
import io.llmlatency.stats.PercentileSnapshot;
import io.llmlatency.stats.Summary;
import io.llmlatency.timeout.TimeoutFinding;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The parts of a snapshot's text, for a report that adds parts of its own. A rule with nothing to
 * say has no section.
 */
public final class Sections {
  private static final int MAX_ADVICE = 2;

  private static final Set<Figure> NEED_A_STREAM =
      Set.of(Figure.TTFT, Figure.FIRST_ANSWER, Figure.TENTH_TOKEN, Figure.TPOT);

  private Sections() {}

  /** Returns the whole snapshot as text. */
  public static String text(Snapshot snapshot) {
    Optional<PercentileSnapshot> percentiles = snapshot.percentiles();
    List<Section> sections = new ArrayList<>();
    summary(Opening.of(snapshot)).ifPresent(sections::add);
    sections.addAll(changes(snapshot));
    if (percentiles.isPresent()) {
      Figures total = Figures.withRates(percentiles.get().total());
      sections.add(overview(total));
      total.phaseTable().ifPresent(sections::add);
      sections.addAll(GroupTables.by(EnumSet.allOf(Dimension.class), percentiles.get()));
    }
    sections.addAll(traces(snapshot));
    objectives(snapshot).ifPresent(sections::add);
    alerts(snapshot).ifPresent(sections::add);
    timeouts(snapshot).ifPresent(sections::add);
    if (percentiles.isPresent()) {
      floors(snapshot).ifPresent(sections::add);
    }
    diagnosis(snapshot).ifPresent(sections::add);
    if (sections.isEmpty()) {
      return "Nothing to report. For percentiles, build the LlmLatency with defaultRules().";
    }
    return sections.stream()
        .map(section -> section.toText(/* coloured= */ false))
        .collect(Collectors.joining())
        .strip();
  }

  /** Returns the sentences of a {@linkplain Snapshot#summary summary}, if there are any. */
  public static Optional<Section> summary(Opening opening) {
    List<Section.Line> lines = new ArrayList<>();
    opening.waits().ifPresent(text -> lines.add(Section.Line.plain(text)));
    opening.cause().ifPresent(text -> lines.add(new Section.Line(Section.Tone.STRONG, text)));
    opening.action().ifPresent(text -> lines.add(new Section.Line(Section.Tone.ADVICE, text)));
    return lines.isEmpty() ? Optional.empty() : Optional.of(Section.ofLines("In short", lines));
  }

  /** Returns what changed, with a table for each of the worst changes. */
  public static List<Section> changes(Snapshot snapshot) {
    return ChangeReport.sections(snapshot.changes());
  }

  /** Returns the turns, and the traces of slow calls. */
  public static List<Section> traces(Snapshot snapshot) {
    return snapshot.traces().map(TraceReport::sections).orElse(List.of());
  }

  /** Returns the result of each objective, and the goodput. */
  public static Optional<Section> objectives(Snapshot snapshot) {
    return snapshot
        .objectives()
        .filter(all -> !all.objectives().isEmpty())
        .map(Sections::objectives);
  }

  /** Returns the alerts and changes of workload, once a window has been judged. */
  public static Optional<Section> alerts(Snapshot snapshot) {
    return snapshot.alerts().filter(all -> all.judgedWindows() > 0).map(Sections::alerts);
  }

  /** Returns the timeout findings. */
  public static Optional<Section> timeouts(Snapshot snapshot) {
    List<Section.Line> lines = snapshot.timeouts().stream().map(Sections::line).toList();
    return lines.isEmpty() ? Optional.empty() : Optional.of(Section.ofLines("Timeouts", lines));
  }

  /** Returns the floors in use, each with its basis. */
  public static Optional<Section> floors(Snapshot snapshot) {
    return FloorReport.section(snapshot.floors());
  }

  /** Returns the diagnosis's findings, and then its best advice. */
  public static Optional<Section> diagnosis(Snapshot snapshot) {
    return snapshot.diagnosis().map(Sections::diagnosis);
  }

  static Section overview(Figures total) {
    Summary summary = total.summary();
    if (summary.calls() == 0) {
      return Section.ofLines("No recent calls", List.of());
    }
    List<Section.Line> lines =
        new ArrayList<>(List.of(Section.Line.plain(total.throughput() + ".")));
    if (summary.failures() > 0) {
      lines.add(
          new Section.Line(
              Section.Tone.BAD, Formats.count(summary.failures(), "call") + " failed."));
    }
    guard(summary).ifPresent(lines::add);
    return Section.ofLines(
        Formats.count(summary.calls(), "call") + " since " + Formats.moment(summary.from()), lines);
  }

  private static Optional<Section.Line> guard(Summary summary) {
    long admitted = summary.calls(GuardDecision.ADMITTED) + summary.calls(GuardDecision.PROBE);
    long diverted = summary.calls(GuardDecision.DIVERTED);
    long refused = summary.calls(GuardDecision.QUEUED);
    if (admitted + diverted + refused == 0) {
      return Optional.empty();
    }
    return Optional.of(
        new Section.Line(
            diverted + refused > 0 ? Section.Tone.WARNING : Section.Tone.PLAIN,
            "The queue guard admitted %s, diverted %s and refused %s."
                .formatted(
                    Formats.count(admitted, "call"),
                    Formats.count(diverted),
                    Formats.count(refused))));
  }

  private static Section objectives(ObjectiveSnapshot results) {
    List<String> notes = new ArrayList<>();
    if (results.judgedCalls() > 0) {
      notes.add("Goodput: " + Formats.number(results.goodput()) + " calls/s met every objective.");
    }
    for (Compliance result : results.objectives()) {
      if (result.status() == Compliance.Status.NO_DATA) {
        notes.add(whyUnjudged(result));
      } else if (!result.hasEnoughCalls()) {
        String noun = result.objective().judgesTurns() ? "turns" : "calls";
        notes.add(
            "There are too few "
                + noun
                + " for "
                + result.objective()
                + " to allow a single miss.");
      }
    }
    return new Section(
        "Objectives",
        List.of(),
        List.of("", "result", "observed", "within", "slow", "failed", "retried"),
        results.objectives().stream().map(Sections::row).toList(),
        notes);
  }

  private static String whyUnjudged(Compliance result) {
    Objective objective = result.objective();
    if (objective.judgesTurns()) {
      return "There are no turns for " + objective + " to judge; see docs/turns.md.";
    } else if (result.unmeasured() == 0) {
      return "There are no calls for " + objective + " to judge.";
    }
    boolean needsStream = objective.figure().map(NEED_A_STREAM::contains).orElse(true);
    return "None of the %s for %s has that figure%s."
        .formatted(
            Formats.count(result.unmeasured(), "call"),
            objective,
            needsStream ? "; for calls that are not streamed, set an objective on duration" : "");
  }

  private static Section alerts(AlertSnapshot trends) {
    List<Section.Line> lines = new ArrayList<>();
    for (Alert alert : trends.alerts()) {
      String period = period(alert.startedAt(), alert.clearedAt());
      lines.add(
          new Section.Line(
              alert.isActive() ? Section.Tone.BAD : Section.Tone.WARNING, period + ": " + alert));
    }
    for (WorkloadChange change : trends.workloadChanges()) {
      lines.add(Section.Line.plain(period(change.startedAt(), change.clearedAt()) + ": " + change));
    }
    if (lines.isEmpty()) {
      lines.add(
          Section.Line.plain(
              "No phase became slower in "
                  + Formats.count(trends.judgedWindows(), "window")
                  + "."));
    }
    return Section.ofLines("Trend alerts", lines);
  }

  private static String period(Instant start, Optional<Instant> end) {
    return Formats.moment(start) + end.map(time -> " until " + Formats.moment(time)).orElse("");
  }

  private static Section diagnosis(Diagnosis diagnosis) {
    Stream<Section.Line> advice =
        diagnosis.advice().stream()
            .limit(MAX_ADVICE)
            .map(saving -> new Section.Line(Section.Tone.ADVICE, saving.text()));
    return Section.ofLines(
        "Diagnosis",
        Stream.concat(diagnosis.findings().stream().map(Section.Line::plain), advice).toList());
  }

  private static Section.Row row(Compliance result) {
    Section.Tone tone =
        switch (result.status()) {
          case MET -> Section.Tone.PLAIN;
          case MISSED -> Section.Tone.BAD;
          case NO_DATA -> Section.Tone.WARNING;
        };
    // Rounded down, so that a miss never reads as the target.
    String within =
        result
            .share()
            .map(
                share ->
                    String.format(Locale.ROOT, "%.1f%%", Math.floor(share * 1_000 + 1e-9) / 10))
            .orElse(Formats.ABSENT);
    return new Section.Row(
        tone,
        List.of(
            result.objective().toString(),
            Formats.words(result.status()),
            Formats.time(result.observed()),
            within,
            Formats.count(result.slow()),
            Formats.count(result.failed()),
            Formats.count(result.retriedAttempts())),
        Map.of());
  }

  private static Section.Line line(TimeoutFinding finding) {
    Section.Tone tone =
        switch (finding.severity()) {
          case ERROR -> Section.Tone.BAD;
          case WARNING -> Section.Tone.WARNING;
          case INFO -> Section.Tone.PLAIN;
        };
    return new Section.Line(
        tone,
        Formats.capitalised(Formats.label(finding.severity()))
            + (finding.isCurrent() ? ": " : ", earlier in the log: ")
            + finding.message());
  }
}
