package io.llmlatency.objective;

import io.llmlatency.call.Outcome;
import io.llmlatency.call.TurnRecord;
import java.time.Duration;
import java.util.Optional;

/** A time that has one value per turn. */
enum TurnFigure {
  /** {@link TurnRecord#duration}. */
  TURN,
  /** {@link TurnRecord#firstAnswer}. */
  TURN_FIRST_ANSWER;

  /** Returns the figure, unless the turn ended before it was complete. */
  Optional<Duration> in(TurnRecord turn) {
    return this == TURN
        ? Optional.of(turn.duration()).filter(time -> turn.outcome() == Outcome.OK)
        : turn.firstAnswer();
  }
}
