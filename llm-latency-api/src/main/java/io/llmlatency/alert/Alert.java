package io.llmlatency.alert;

import static java.util.stream.Collectors.joining;

import io.llmlatency.call.Phase;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A phase that is, or was, slower than its baseline.
 *
 * <p>Times that depend on the length of the prompt or the answer are scaled to the baseline's
 * typical length, so that the two can be compared.
 *
 * @param traffic the calls concerned
 * @param phase the phase to blame
 * @param cause what is behind it
 * @param estimated whether the choice of phase depends on a floor, or on a queue that the server
 *     did not report and that is only the remainder of its timings
 * @param measured the phases whose sum the two times are: several, if they are judged together
 * @param statistic what the two times are
 * @param baseline the time in the baseline
 * @param current the time when the alert started
 * @param slowdown for decode, the slow calls' typical slowdown, if it is known
 * @param startedAt when the last call ended in the window that showed the rise
 * @param clearedAt the same for the window that showed it to be over
 */
public record Alert(
    Traffic traffic,
    Phase phase,
    Cause cause,
    boolean estimated,
    List<Phase> measured,
    Statistic statistic,
    Duration baseline,
    Duration current,
    Optional<Duration> slowdown,
    Instant startedAt,
    Optional<Instant> clearedAt)
    implements TrendEvent {

  /** Copies the list. */
  public Alert {
    measured = List.copyOf(measured);
  }

  /** Whether the alert has not cleared. */
  @Override
  public boolean isActive() {
    return clearedAt.isEmpty();
  }

  /** Describes the alert in a line. */
  @Override
  public String toString() {
    return "%s%s %s: %s%s rose from %s to %s%s (%s)"
        .formatted(
            cause == Cause.QUEUE_OR_NETWORK ? Formats.words(cause) : Formats.label(phase),
            estimated ? " (estimated)" : "",
            isActive() ? "is slower" : "was slower",
            statistic,
            measured.size() > 1
                ? measured.stream().map(Formats::label).collect(joining(" + ", " of ", ""))
                : "",
            Formats.time(baseline),
            Formats.time(current),
            explanation(),
            traffic);
  }

  private String explanation() {
    return switch (cause) {
      case RETRIES -> ", in retries";
      case SLOWDOWN -> ", mostly from slowdown under load, by estimate";
      default -> slowdown.isPresent() ? ", and slowdown does not explain it" : "";
    };
  }

  Alert cleared(Instant time) {
    return new Alert(
        traffic,
        phase,
        cause,
        estimated,
        measured,
        statistic,
        baseline,
        current,
        slowdown,
        startedAt,
        Optional.of(time));
  }
}
