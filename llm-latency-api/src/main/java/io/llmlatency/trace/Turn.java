package io.llmlatency.trace;

import io.llmlatency.call.Phase;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Calls that belong together, as those of an agent that answers one question. The phases and the
 * time between calls add up to the duration. While calls overlap, time goes to the one that ends
 * last, since the turn waits for that one.
 *
 * @param id the trace id or the caller's id that the calls share
 * @param startedAt the start of the first call
 * @param duration from then to the end of the last call
 * @param calls how many there were, not counting retries
 * @param phases the time in each phase
 * @param betweenCalls the time with no call in flight, as in tools
 */
public record Turn(
    String id,
    Instant startedAt,
    Duration duration,
    int calls,
    Map<Phase, Duration> phases,
    Duration betweenCalls) {

  /** Goes back from the end of the turn, and takes from each call what no later one covers. */
  static Turn of(String id, List<TracedCall> calls) {
    List<TracedCall> lastFirst =
        calls.stream().sorted(Comparator.comparing(TracedCall::endedAt).reversed()).toList();
    Map<Phase, Duration> phases = new EnumMap<>(Phase.class);
    Duration between = Duration.ZERO;
    Instant end = lastFirst.get(0).endedAt();
    Instant covered = end;
    for (TracedCall call : lastFirst) {
      between =
          between.plus(
              Durations.excess(Duration.between(call.startedAt(), covered), call.duration()));
      if (call.startedAt().isBefore(covered)) {
        Duration left = Duration.between(call.startedAt(), covered);
        for (Map.Entry<Phase, Duration> phase : call.phases().entrySet()) {
          Duration taken = Durations.min(phase.getValue(), left);
          phases.merge(phase.getKey(), taken, Duration::plus);
          left = left.minus(taken);
        }
        covered = call.startedAt();
      }
    }
    return new Turn(
        id,
        covered,
        Duration.between(covered, end),
        (int) calls.stream().filter(call -> !call.isRetry()).count(),
        Collections.unmodifiableMap(phases),
        between);
  }
}
