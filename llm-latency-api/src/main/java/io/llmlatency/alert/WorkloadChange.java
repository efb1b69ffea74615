package io.llmlatency.alert;

import io.llmlatency.internal.text.Formats;
import java.time.Instant;
import java.util.Optional;

/**
 * Prompts or answers that are, or were, longer than in the baseline. It is no fault of the server.
 *
 * @param traffic the calls concerned
 * @param kind what grew
 * @param statistic what the two lengths are
 * @param baselineTokens the length in the baseline
 * @param currentTokens the length when the change started
 * @param startedAt when the last call ended in the window that showed the change
 * @param clearedAt the same for the window that showed it to be over
 */
public record WorkloadChange(
    Traffic traffic,
    Kind kind,
    Statistic statistic,
    long baselineTokens,
    long currentTokens,
    Instant startedAt,
    Optional<Instant> clearedAt)
    implements TrendEvent {

  /** What can grow. */
  public enum Kind {
    /** The part of the prompt that was not cached, so fewer cache hits count too. */
    PROMPTS,
    /** The output, reasoning included. */
    ANSWERS
  }

  /** Whether the lengths have not gone back. */
  @Override
  public boolean isActive() {
    return clearedAt.isEmpty();
  }

  /** Describes the change in a line. */
  @Override
  public String toString() {
    return "%s %s longer: %s rose from %s to %s %s (%s)"
        .formatted(
            Formats.label(kind),
            isActive() ? "are" : "were",
            statistic,
            baselineTokens,
            currentTokens,
            kind == Kind.PROMPTS ? "uncached tokens" : "tokens",
            traffic);
  }

  WorkloadChange cleared(Instant time) {
    return new WorkloadChange(
        traffic, kind, statistic, baselineTokens, currentTokens, startedAt, Optional.of(time));
  }
}
