package io.llmlatency.internal.report;

import io.llmlatency.call.Phase;
import io.llmlatency.call.TurnPart;
import io.llmlatency.diagnosis.Breakdown;
import io.llmlatency.diagnosis.Conclusion;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.diagnosis.Lever;
import io.llmlatency.diagnosis.Saving;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.trace.TraceSnapshot;
import io.llmlatency.trace.TurnBreakdown;
import io.llmlatency.trace.TurnSummary;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Judges a diagnosis of calls by what users wait for, since a call is only a part of a turn. */
public record TurnAdvice(TurnSummary turns, Diagnosis calls) {

  /** Advice must shorten turns by this share. */
  private static final double LEAST_SAVING = 0.1;

  private static final List<Phase> SLOWED_BY_LOAD =
      List.of(Phase.PREFILL, Phase.SERVER, Phase.DECODE);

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

  /** Estimates what a lever saves the typical turn. Absent if the lever has no figure. */
  public Optional<Duration> saving(Saving lever) {
    return turns
        .typical()
        .flatMap(
            turn -> lever.p50().map(after -> saving(lever.lever(), turn, calls.typical(), after)));
  }

  /**
   * Whether a lever saves less than a tenth of both the typical and the slowest turns. One with no
   * figure is taken to save all the time that it works on.
   */
  public boolean isHardlyShortenedBy(Saving lever) {
    TurnBreakdown slowest = turns.slowest().orElse(TraceReport.breakdown(turns.longest().get(0)));
    return !shortens(lever.lever(), turns.typical().orElseThrow(), calls.typical(), lever.p50())
        && calls
            .slowest()
            .filter(slow -> shortens(lever.lever(), slowest, slow, lever.p95()))
            .isEmpty();
  }

  private static boolean shortens(
      Lever lever, TurnBreakdown turn, Breakdown call, Optional<Duration> after) {
    Duration saved = saving(lever, turn, call, after.orElse(Duration.ZERO));
    return saved.toNanos() >= LEAST_SAVING * turn.duration().toNanos();
  }

  /**
   * A turn saves the same share of the lever's phase as a call does. Its calls may be unlike the
   * others, as beside a batch job, so the share of the whole call would not do.
   */
  private static Duration saving(Lever lever, TurnBreakdown turn, Breakdown call, Duration after) {
    double saved = 1 - (double) after.toNanos() / Math.max(1, call.duration().toNanos());
    double millis = cut(List.of(lever.phase()), saved, turn, call);
    if (lever == Lever.CAPACITY) {
      millis += cut(SLOWED_BY_LOAD, saved - call.share(Phase.QUEUE), turn, call);
    }
    return Durations.ofMillis(millis);
  }

  /** Returns the milliseconds that a turn loses, if a share of a call is cut from these phases. */
  private static double cut(List<Phase> phases, double share, TurnBreakdown turn, Breakdown call) {
    double inCall = phases.stream().mapToDouble(call::share).sum();
    double inTurn =
        turn.parts().entrySet().stream()
            .filter(part -> part.getKey().phase().filter(phases::contains).isPresent())
            .mapToDouble(part -> Durations.toMillis(part.getValue()))
            .sum();
    return share > 0 && inCall > 0 ? inTurn * Math.min(1, share / inCall) : 0;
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
    boolean helps = !isHardlyShortenedBy(lever);
    String ending =
        helps
            ? saving(lever)
                .filter(saved -> !saved.isZero())
                .map(
                    saved -> "; users would typically wait about " + Formats.time(saved) + " less.")
                .orElse(".")
            : "; but that would hardly shorten what users wait for.";
    String text = lever.text().substring(0, lever.text().length() - 1) + ending;
    return new Saving(lever.lever(), lever.p50(), lever.p95(), helps, text);
  }
}
