package io.llmlatency.trace;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.aggregation.Calls;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** As much of a call as a turn needs, since thousands are kept. */
record TracedCall(
    Optional<String> traceId,
    Optional<String> id,
    Instant startedAt,
    Duration duration,
    Map<Phase, Duration> phases,
    boolean isRetry) {

  static TracedCall of(CallRecord call) {
    CallRequest request = call.request();
    return new TracedCall(
        request.traceId(),
        request.id(),
        request.startedAt(),
        call.duration(),
        call.phases(),
        Calls.isSeparateRetry(call));
  }

  Instant endedAt() {
    return startedAt.plus(duration);
  }
}
