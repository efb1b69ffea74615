package io.llmlatency.alert;

import java.time.Instant;
import java.util.Optional;

/**
 * Prompts or answers that are, or were, longer than in the baseline. It is no fault of the server.
 *
 * @param traffic the calls concerned
 * @param cause {@link Cause#LONGER_PROMPTS}, which fewer cache hits cause too, or {@link
 *     Cause#LONGER_ANSWERS}
 * @param statistic what the two lengths are
 * @param baselineTokens the length in the baseline
 * @param currentTokens the length when the change started
 * @param startedAt when the last call ended in the window that showed the change
 * @param clearedAt the same for the window that showed it to be over
 */
public record WorkloadChange(
    Traffic traffic,
    Cause cause,
    Statistic statistic,
    long baselineTokens,
    long currentTokens,
    Instant startedAt,
    Optional<Instant> clearedAt)
    implements TrendEvent {

  /** Whether the lengths have not gone back. */
  @Override
  public boolean isActive() {
    return clearedAt.isEmpty();
  }

  /** Describes the change in a line. */
  @Override
  public String toString() {
    boolean prompts = cause == Cause.LONGER_PROMPTS;
    return "%s %s longer: %s rose from %s to %s %s (%s)"
        .formatted(
            prompts ? "prompts" : "answers",
            isActive() ? "are" : "were",
            statistic,
            baselineTokens,
            currentTokens,
            prompts ? "uncached tokens" : "tokens",
            traffic);
  }

  WorkloadChange cleared(Instant time) {
    return new WorkloadChange(
        traffic, cause, statistic, baselineTokens, currentTokens, startedAt, Optional.of(time));
  }
}
