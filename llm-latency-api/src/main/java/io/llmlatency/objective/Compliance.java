package io.llmlatency.objective;

import io.llmlatency.internal.statistics.Statistics;
import java.time.Duration;
import java.util.Optional;

/**
 * The result of one objective. For inter-token latency, {@code good}, {@code slow} and {@code
 * failed} count gaps, and a failed call counts as many as the average call has. For a {@link
 * TurnFigure}, they count turns.
 *
 * @param objective what was promised
 * @param good calls within the limit
 * @param slow calls over the limit, and those that their caller gave up after it had passed
 * @param failed errors, timeouts, truncated answers and a guard's refusals that were not retried
 * @param unmeasured calls that lack the figure, such as TTFT when not streamed; they are not judged
 * @param retriedAttempts attempts that were followed by another; they are not judged
 * @param observed the objective's percentile among the judged calls, however few. Calls that failed
 *     or were given up rank last, and it is absent if the percentile falls on one of them
 */
public record Compliance(
    Objective objective,
    long good,
    long slow,
    long failed,
    long unmeasured,
    long retriedAttempts,
    Optional<Duration> observed) {

  /** Whether an objective holds. */
  public enum Status {
    /** At least the target share was good. */
    MET,
    /** Less than the target share was good. */
    MISSED,
    /** No call could be judged. */
    NO_DATA
  }

  /** How many were good, slow or failed. */
  public long judged() {
    return good + slow + failed;
  }

  /** The share of the judged that was good. Absent if none was judged. */
  public Optional<Double> share() {
    return judged() == 0 ? Optional.empty() : Optional.of((double) good / judged());
  }

  /** Whether the objective holds. */
  public Status status() {
    if (judged() == 0) {
      return Status.NO_DATA;
    }
    return good >= Statistics.rank(judged(), objective.percentile()) ? Status.MET : Status.MISSED;
  }

  /** Whether enough were judged for the target to allow a miss: 20 for P95, 100 for P99. */
  public boolean hasEnoughCalls() {
    return Statistics.areEnough(judged(), objective.percentile());
  }
}
