package io.llmlatency.internal.aggregation;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** As much of a call as a turn needs, since thousands are kept. */
public record TurnCall(
    Optional<String> traceId,
    boolean traceSampled,
    Optional<String> id,
    String scenario,
    Instant startedAt,
    Duration duration,
    Optional<Duration> firstAnswer,
    Outcome outcome,
    Map<Phase, Duration> phases,
    boolean isRetry) {

  public static TurnCall of(CallRecord call) {
    CallRequest request = call.request();
    boolean cameWhole = !request.streamed() && call.outcome() == Outcome.OK;
    return new TurnCall(
        request.traceId(),
        request.traceSampled(),
        request.id(),
        request.scenario(),
        request.startedAt(),
        call.duration(),
        cameWhole ? Optional.of(call.duration()) : call.timeline().firstAnswer(),
        call.outcome(),
        call.phases(),
        Calls.isSeparateRetry(call));
  }

  public Instant endedAt() {
    return startedAt.plus(duration);
  }
}
