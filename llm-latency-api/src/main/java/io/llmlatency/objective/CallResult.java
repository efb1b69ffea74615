package io.llmlatency.objective;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Gap;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.aggregation.Calls;
import io.llmlatency.internal.statistics.Statistics;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What one call or turn means for one objective. */
enum CallResult {
  GOOD,
  SLOW,
  /** Given up by its caller, with the limit passed and the figure still to come. */
  OVERDUE,
  FAILED,
  /** The call does not have the figure. */
  UNMEASURED;

  static CallResult of(Objective objective, CallRecord call) {
    if (call.outcome().isFailure()) {
      return FAILED;
    } else if (objective.figure().isEmpty()) {
      return ofGaps(objective, call.interTokenLatency());
    }
    Figure figure = objective.figure().get();
    Optional<Duration> value = Calls.completed(figure, call);
    if (value.isPresent()) {
      return objective.allows(value.get()) ? GOOD : SLOW;
    }
    boolean overdue =
        call.outcome() != Outcome.OK
            && timeSoFar(figure, call).filter(time -> !objective.allows(time)).isPresent();
    return overdue ? OVERDUE : UNMEASURED;
  }

  static CallResult of(Objective objective, TurnRecord turn) {
    Optional<Duration> value = objective.turnFigure().orElseThrow().in(turn);
    if (turn.outcome().isFailure()) {
      return FAILED;
    } else if (value.isPresent()) {
      return objective.allows(value.get()) ? GOOD : SLOW;
    }
    return turn.outcome() == Outcome.OK || objective.allows(turn.duration()) ? UNMEASURED : OVERDUE;
  }

  boolean isMiss() {
    return this != GOOD && this != UNMEASURED;
  }

  static long gapsWithin(Objective objective, List<Gap> gaps) {
    return gaps.stream().filter(gap -> objective.allows(gap.length())).mapToLong(Gap::count).sum();
  }

  private static CallResult ofGaps(Objective objective, List<Gap> gaps) {
    long all = gaps.stream().mapToLong(Gap::count).sum();
    if (all == 0) {
      return UNMEASURED;
    }
    return gapsWithin(objective, gaps) >= Statistics.rank(all, objective.percentile())
        ? GOOD
        : SLOW;
  }

  /** The least that the figure would have been, had the call gone on. */
  private static Optional<Duration> timeSoFar(Figure figure, CallRecord call) {
    return switch (figure) {
      case TTFT, FIRST_ANSWER, TENTH_TOKEN ->
          Optional.of(call.duration()).filter(unused -> call.request().streamed());
      case CLIENT, NETWORK, QUEUE, PREFILL, SERVER, DECODE, TAIL, SLOWDOWN, TPOT, DURATION ->
          figure.in(call);
    };
  }
}
