package io.llmlatency.internal.report;

import io.llmlatency.alert.Alert;
import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.diagnosis.Conclusion;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.objective.Compliance;
import io.llmlatency.objective.ObjectiveSnapshot;
import io.llmlatency.report.Snapshot;
import io.llmlatency.stats.PercentileSnapshot;
import io.llmlatency.stats.Summary;
import io.llmlatency.timeout.TimeoutFinding;
import io.llmlatency.trace.TurnSummary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The sentences that open a report.
 *
 * @param waits how long users wait, which is known if the cause is
 * @param cause why, which is known if the action is
 * @param action what to do
 */
public record Opening(Optional<String> waits, Optional<String> cause, Optional<String> action) {
  public static final Opening NONE =
      new Opening(Optional.empty(), Optional.empty(), Optional.empty());

  private static final Set<TimeoutFinding.Kind> CUTS_CALLS =
      Set.of(
          TimeoutFinding.Kind.NO_RESPONSE,
          TimeoutFinding.Kind.TOO_SHORT,
          TimeoutFinding.Kind.UNDECLARED_HOP);

  public static Opening of(Snapshot snapshot) {
    Optional<Conclusion> found = snapshot.conclusion();
    Optional<Summary> total = snapshot.percentiles().map(PercentileSnapshot::total);
    List<String> state = new ArrayList<>();
    TurnAdvice.wholeTurns(snapshot.traces())
        .map(Opening::describe)
        .or(() -> snapshot.diagnosis().map(Opening::describe))
        .ifPresent(state::add);
    total.filter(calls -> calls.failures() > 0).map(Opening::failures).ifPresent(state::add);
    if (state.isEmpty() && found.isEmpty()) {
      return NONE;
    } else if (state.isEmpty()) {
      state.add("no call finished");
    }
    missedObjectives(snapshot).ifPresent(state::add);
    activeAlert(snapshot).ifPresent(state::add);
    String first = Formats.capitalised(String.join("; ", state)) + ".";

    // Under load a longer timeout would only hide the cause.
    Optional<Conclusion> told =
        found
            .filter(Conclusion::isLoad)
            .or(() -> total.flatMap(calls -> timeout(snapshot, calls)))
            .or(() -> found);
    return new Opening(
        Optional.of(first), told.map(Conclusion::cause), told.map(Conclusion::action));
  }

  public List<String> sentences() {
    return Stream.of(waits, cause, action).flatMap(Optional::stream).toList();
  }

  private static String describe(TurnSummary turns) {
    return "users typically wait "
        + Formats.time(turns.typical().orElseThrow().duration())
        + turns
            .slowest()
            .map(tail -> ", and the slowest 5% wait " + Formats.time(tail.duration()) + " or more")
            .orElse("");
  }

  private static String describe(Diagnosis diagnosis) {
    return "a typical call takes "
        + Formats.time(diagnosis.typical().duration())
        + diagnosis
            .slowest()
            .map(tail -> ", and the slowest 5% take " + Formats.time(tail.duration()) + " or more")
            .orElse("");
  }

  private static String failures(Summary calls) {
    return "%s of %s %s"
        .formatted(
            Formats.count(calls.failures()),
            Formats.count(calls.calls(), "call"),
            calls.calls(GuardDecision.QUEUED) == calls.failures()
                ? "were refused by the queue guard"
                : "failed");
  }

  private static Optional<String> missedObjectives(Snapshot snapshot) {
    List<Compliance> missed =
        snapshot.objectives().map(ObjectiveSnapshot::objectives).orElse(List.of()).stream()
            .filter(result -> result.status() == Compliance.Status.MISSED)
            .toList();
    return missed.stream()
        .findFirst()
        .map(
            first ->
                "the objective "
                    + first.objective()
                    + (missed.size() == 1
                        ? " is missed"
                        : " and " + Formats.count(missed.size() - 1L, "other") + " are missed"));
  }

  private static Optional<String> activeAlert(Snapshot snapshot) {
    return snapshot.alerts().map(AlertSnapshot::alerts).orElse(List.of()).stream()
        .filter(Alert::isActive)
        .max(Comparator.comparing(alert -> alert.current().minus(alert.baseline())))
        .map(
            alert ->
                "since %2$s, %1$s has taken longer than before"
                    .formatted(
                        switch (alert.phase()) {
                          case CLIENT -> "the wait in the HTTP client";
                          case NETWORK -> "the network";
                          case QUEUE, PREFILL -> "the wait for the first token";
                          case SERVER, TAIL -> "the server";
                          case DECODE -> "generating the answer";
                        },
                        Formats.moment(alert.startedAt())));
  }

  /** A limit that has cut calls off. */
  private static Optional<Conclusion> timeout(Snapshot snapshot, Summary total) {
    boolean callsFail = total.failures() >= 0.01 * total.calls();
    return snapshot.timeouts().stream()
        .filter(it -> callsFail && it.isCurrent() && it.severity() == TimeoutFinding.Severity.ERROR)
        .filter(it -> CUTS_CALLS.contains(it.kind()))
        .findFirst()
        .map(Opening::conclusion);
  }

  private static Conclusion conclusion(TimeoutFinding finding) {
    if (finding.kind() == TimeoutFinding.Kind.NO_RESPONSE) {
      return new Conclusion(
          "Every call runs into a timeout before the server has sent anything.",
          "Send the same request with curl, to see whether a longer timeout would help.",
          Optional.empty());
    }
    String limit = "a timeout of " + Formats.time(finding.limit());
    boolean known = !finding.hop().equals(TimeoutFinding.UNDECLARED);
    String cause =
        known
            ? "Calls fail because they run into %s at \"%s\"."
                .formatted(limit, Formats.name(finding.hop()))
            : "The failed calls all end after the same time, which points to %s in the HTTP client or a proxy."
                .formatted(limit);
    String action =
        (known ? "Raise that timeout" : "Find that timeout, and raise it")
            + finding.suggested().map(time -> " to " + Formats.time(time)).orElse("")
            + ".";
    return new Conclusion(cause, action, Optional.empty());
  }
}
