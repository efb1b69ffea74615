package io.llmlatency.call;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/**
 * A finished {@link Turn}. Moments count from its start.
 *
 * @param id the {@link CallRequest#turnId} of its calls
 * @param name its route, such as {@code GET /ask}, or the caller's name for it
 * @param scenario that of its last call
 * @param traceId that of its last call, if it was sampled
 * @param startedAt when the user's request arrived
 * @param duration from then to its end
 * @param firstCall the moment when its first model call started
 * @param firstAnswer the moment of its last call's first output other than reasoning, or of that
 *     call's end if it was not streamed. Absent if the turn ended before that
 * @param outcome how it ended
 * @param calls how many model calls it made, not counting retries
 * @param parts its time by part, which adds up to the duration. A part with no time has no entry
 */
public record TurnRecord(
    String id,
    String name,
    String scenario,
    Optional<String> traceId,
    Instant startedAt,
    Duration duration,
    Duration firstCall,
    Optional<Duration> firstAnswer,
    Outcome outcome,
    int calls,
    Map<TurnPart, Duration> parts) {

  /** Copies the parts. */
  public TurnRecord {
    Map<TurnPart, Duration> ordered = new EnumMap<>(TurnPart.class);
    ordered.putAll(parts);
    parts = Collections.unmodifiableMap(ordered);
  }

  /** When the turn ended, which decides its window. */
  public Instant endedAt() {
    return startedAt.plus(duration);
  }
}
