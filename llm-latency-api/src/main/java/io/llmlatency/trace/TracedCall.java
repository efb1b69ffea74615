package io.llmlatency.trace;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * A call that has a trace id or a caller's id, in brief.
 *
 * @param phases as in {@link CallRecord#phases}
 * @param isRetry whether it was a later attempt
 */
public record TracedCall(
    Optional<String> traceId,
    Optional<String> id,
    String scenario,
    Instant startedAt,
    Duration duration,
    Map<Phase, Duration> phases,
    Outcome outcome,
    boolean isRetry) {

  static TracedCall of(CallRecord call) {
    CallRequest request = call.request();
    return new TracedCall(
        request.traceId(),
        request.id(),
        request.scenario(),
        request.startedAt(),
        call.duration(),
        call.phases(),
        call.outcome(),
        request.attempt() > 1);
  }

  Instant endedAt() {
    return startedAt.plus(duration);
  }
}
