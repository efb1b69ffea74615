package io.llmlatency.otel;

import static io.llmlatency.internal.metrics.CallMetrics.seconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.metrics.CallMetrics;
import io.llmlatency.internal.metrics.Labels;
import io.llmlatency.internal.text.Formats;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Describes a finished call on a span. */
final class CallAttributes {
  private final CallRecord call;
  private final Span span;

  CallAttributes(CallRecord call, Span span) {
    this.call = call;
    this.span = span;
  }

  /** Adds what other instrumentation does not record. */
  void addMeasurements(long startNanos) {
    CallRequest request = call.request();
    set(Keys.ID, request.id());
    set(Keys.GUARD_DECISION, request.guardDecision().map(Formats::label));
    if (request.attempt() > 1) {
      span.setAttribute(Keys.ATTEMPT, request.attempt());
    }
    addOutcome(call.reply());
    addConclusions();
    addEvents(call.timeline(), startNanos);
  }

  /** Adds what any instrumentation's model span has, apart from the token counts. */
  void addRequestAndResponse() {
    span.setAttribute(Keys.STREAM, call.request().streamed());
    set(Keys.MAX_TOKENS, call.request().maxTokens());
    Reply reply = call.reply();
    set(Keys.RESPONSE_ID, reply.id());
    set(Keys.RESPONSE_MODEL, reply.model());
    Optional<String> missing =
        reply.outcome().isFailure() ? Optional.of("error") : Optional.empty();
    set(Keys.FINISH_REASONS, reply.finishReason().or(() -> missing).map(List::of));
  }

  void addUsage() {
    Usage usage = call.reply().usage();
    set(Keys.INPUT_TOKENS, usage.inputTokens());
    set(Keys.CACHED_TOKENS, usage.cachedTokens());
    set(Keys.CACHE_WRITE_TOKENS, usage.cacheWriteTokens());
    set(Keys.OUTPUT_TOKENS, usage.outputTokens());
    set(Keys.REASONING_TOKENS, usage.reasoningTokens());
  }

  private void addOutcome(Reply reply) {
    span.setAttribute(Keys.OUTCOME, Formats.label(reply.outcome()));
    if (reply.outcome().isFailure()) {
      span.setStatus(StatusCode.ERROR);
      span.setAttribute(Keys.ERROR_TYPE, reply.errorType().orElse(Labels.OTHER));
    }
    set(Keys.HTTP_STATUS, reply.httpStatus().map(Integer::longValue));
  }

  private void addConclusions() {
    span.setAttribute(Keys.SPLIT, Formats.label(call.split()));
    set(Keys.FIRST_CHUNK, call.timeline().firstToken().map(CallMetrics::seconds));
    call.timePerOutputToken().ifPresent(time -> span.setAttribute(Keys.TPOT, seconds(time)));
    set(Keys.WORK_OR_LOAD, call.workOrLoad().map(CallMetrics::seconds));
    set(Keys.SLOWDOWN, call.slowdown().map(CallMetrics::seconds));
    if (!call.flags().isEmpty()) {
      List<String> flags = new ArrayList<>(call.flags().size());
      call.flags().forEach(flag -> flags.add(Formats.label(flag)));
      span.setAttribute(Keys.FLAGS, flags);
    }
  }

  private void addEvents(Timeline timeline, long startNanos) {
    addEvent("llm.latency.headers", startNanos, timeline.headers());
    addEvent("llm.latency.first_token", startNanos, timeline.firstToken());
    addEvent("llm.latency.tenth_token", startNanos, timeline.tenthToken());
    if (!timeline.firstAnswer().equals(timeline.firstToken())) {
      addEvent("llm.latency.first_answer", startNanos, timeline.firstAnswer());
    }
  }

  private void addEvent(String name, long startNanos, Optional<Duration> moment) {
    if (moment.isPresent()) {
      span.addEvent(name, startNanos + moment.get().toNanos(), NANOSECONDS);
    }
  }

  private <T> void set(AttributeKey<T> key, Optional<T> value) {
    if (value.isPresent()) {
      span.setAttribute(key, value.get());
    }
  }
}
