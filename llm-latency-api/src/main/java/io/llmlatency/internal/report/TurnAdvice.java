package io.llmlatency.internal.report;

import io.llmlatency.call.TurnPart;
import io.llmlatency.diagnosis.Conclusion;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.diagnosis.Saving;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.trace.TraceSnapshot;
import io.llmlatency.trace.TurnBreakdown;
import io.llmlatency.trace.TurnSummary;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Judges a diagnosis of calls by what users wait for, since a call is only a part of a turn. */
public record TurnAdvice(TurnSummary turns, Diagnosis calls) {

  /** Returns the turns that show all of a user's wait, if any succeeded. */
  public static Optional<TurnSummary> wholeTurns(Optional<TraceSnapshot> traces) {
    return traces
        .flatMap(TraceSnapshot::turns)
        .filter(turns -> !turns.beginsAtFirstCall() && turns.typical().isPresent());
  }

  public Diagnosis diagnosis() {
    List<Saving> savings =
        calls.savings().stream()
            .map(this::forTurns)
            .sorted(Comparator.comparing(saving -> !saving.advised()))
            .toList();
    return new Diagnosis(
        calls.calls(),
        calls.leftOut(),
        calls.estimated(),
        calls.loaded(),
        calls.typical(),
        calls.slowest(),
        calls.server(),
        turns.typical().flatMap(TurnAdvice::outsideTheModel).orElseGet(this::inTheModel),
        calls.findings(),
        savings);
  }

  private static Optional<Conclusion> outsideTheModel(TurnBreakdown turn) {
    return turn.cause()
        .map(
            part ->
                new Conclusion(
                    "The cause is not the model: " + turn.explanation(),
                    action(part),
                    Optional.empty()));
  }

  private static String action(TurnPart part) {
    return switch (part) {
      case BEFORE_FIRST_CALL ->
          "Speed up what the application does before it calls the model, such as a search or a database query.";
      case BETWEEN_CALLS -> "Speed up the tools that run between the model's calls.";
      case AFTER_LAST_CALL ->
          "Speed up what the application does with the answer, or do it after responding.";
      case RERANK -> "Rerank fewer passages, or use a faster server for that.";
      default -> "Embed less for each request, or use a faster server for that.";
    };
  }

  private Conclusion inTheModel() {
    Conclusion found = calls.conclusion();
    return found
        .saving()
        .map(this::forTurns)
        .map(saving -> new Conclusion(found.cause(), saving.text(), Optional.of(saving)))
        .orElse(found);
  }

  private Saving forTurns(Saving lever) {
    if (!lever.advised()) {
      return lever;
    }
    boolean helps = !turns.isHardlyShortenedBy(lever, calls);
    String ending =
        helps
            ? turns
                .saving(lever, calls)
                .filter(saved -> !saved.isZero())
                .map(
                    saved -> "; users would typically wait about " + Formats.time(saved) + " less.")
                .orElse(".")
            : "; but that would hardly shorten what users wait for.";
    String text = lever.text().substring(0, lever.text().length() - 1) + ending;
    return new Saving(lever.lever(), lever.p50(), lever.p95(), helps, text);
  }
}
