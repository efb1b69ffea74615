package io.llmlatency.alert;

import io.llmlatency.call.Phase;
import io.llmlatency.internal.Names;
import io.llmlatency.text.Formats;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A phase that is, or was, slower than its baseline.
 *
 * <p>Times that depend on the length of the prompt or the answer are scaled to the baseline's
 * typical length, so that the two can be compared.
 *
 * @param traffic the calls concerned
 * @param phase the phase to blame
 * @param estimated whether the blame rests on a floor. The two times are then of queue and prefill
 *     together, which is what was measured
 * @param statistic what the two times are
 * @param baseline the time in the baseline
 * @param current the time when the alert started
 * @param startedAt the end of the window that showed the rise
 * @param clearedAt the end of the window that showed it to be over
 */
public record Alert(
    Traffic traffic,
    Phase phase,
    boolean estimated,
    Statistic statistic,
    Duration baseline,
    Duration current,
    Instant startedAt,
    Optional<Instant> clearedAt) {

  /** Whether the alert has not cleared. */
  public boolean isActive() {
    return clearedAt.isEmpty();
  }

  /** Describes the alert in a line. */
  @Override
  public String toString() {
    return "%s%s %s: %s%s rose from %s to %s (%s)"
        .formatted(
            Names.of(phase),
            estimated ? " (estimated)" : "",
            isActive() ? "is slower" : "was slower",
            statistic,
            estimated ? " of queue and prefill" : "",
            Formats.time(baseline),
            Formats.time(current),
            traffic);
  }

  Alert cleared(Instant time) {
    return new Alert(
        traffic, phase, estimated, statistic, baseline, current, startedAt, Optional.of(time));
  }
}
