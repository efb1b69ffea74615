package io.llmlatency.otel;

import static io.llmlatency.otel.Keys.seconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.llmlatency.call.CallObserver;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.metrics.CallMetrics;
import io.llmlatency.metrics.Labels;
import io.llmlatency.otel.SpanTargets.Target;
import io.llmlatency.text.Formats;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The span of one call, from its start. */
final class CallSpan implements CallObserver {
  private final Shared shared;
  private final boolean parentHasUsage;
  private final long start;
  private final Target target;
  private final Span span;
  private final Context context;

  /** What the spans of one listener share. It has no metrics if they would go nowhere. */
  record Shared(
      Tracer tracer,
      TextMapPropagator propagator,
      SpanTargets targets,
      @Nullable CallMetrics<Context> metrics,
      TimeoutAttributes timeouts) {}

  CallSpan(Shared shared, Context parent, boolean parentHasUsage, CallRequest request) {
    this.shared = shared;
    this.parentHasUsage = parentHasUsage;
    Instant startedAt = request.startedAt();
    this.start = SECONDS.toNanos(startedAt.getEpochSecond()) + startedAt.getNano();
    // With no model this may yet turn out to be no LLM call, and attributes cannot be removed.
    this.target = shared.targets().of(request, /* withOperation= */ request.model().isPresent());
    this.span =
        shared
            .tracer()
            .spanBuilder(target.name())
            .setParent(parent)
            .setSpanKind(SpanKind.CLIENT)
            .setStartTimestamp(start, NANOSECONDS)
            .setAllAttributes(target.attributes())
            .startSpan();
    this.context = parent.with(span);
  }

  boolean isRecording() {
    return span.isRecording();
  }

  @Override
  public Map<String, String> requestHeaders() {
    Map<String, String> headers = new HashMap<>(2);
    // Baggage must not reach a provider, and some propagators take it from the current context.
    Context spanOnly = Context.root().with(span);
    try (Scope unused = spanOnly.makeCurrent()) {
      shared
          .propagator()
          .inject(spanOnly, headers, (carrier, name, value) -> headers.put(name, value));
    }
    return headers;
  }

  @Override
  public Optional<String> traceId() {
    return Optional.of(span.getSpanContext())
        .filter(SpanContext::isValid)
        .map(SpanContext::getTraceId);
  }

  @Override
  public boolean traceSampled() {
    return span.getSpanContext().isSampled();
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The recorder closes it.
  public AutoCloseable makeCurrent() {
    // Only the span: instrumentation further up the stack keeps its own state in the context.
    return span.makeCurrent();
  }

  @Override
  public void onEnd(CallRecord call) {
    try {
      if (span.isRecording()) {
        describeRequest(call.request());
        describeReply(call.reply());
        // A backend adds up the token counts of all the spans in a trace.
        if (!parentHasUsage && !call.request().tracedByClient()) {
          describeUsage(call.reply());
        }
        describeConclusions(call);
        shared.timeouts().describe(call, span);
        addEvents(call.timeline());
        PhaseSpans.add(shared.tracer(), context, start, call);
      }
    } finally {
      span.end(start + call.duration().toNanos(), NANOSECONDS);
    }
    if (shared.metrics() != null) {
      shared.metrics().record(call, context);
    }
  }

  /** The span has been propagated, so it ends as that of a plain request. */
  @Override
  public void onDiscard() {
    span.updateName("POST").end();
  }

  private void describeRequest(CallRequest request) {
    // A wrapped call, or one whose body can be read only once, learns of its target late.
    Target latest = shared.targets().of(request, /* withOperation= */ true);
    if (!latest.equals(target)) {
      span.updateName(latest.name()).setAllAttributes(latest.attributes());
    }
    span.setAttribute(Keys.STREAM, request.streamed());
    set(Keys.ID, request.id());
    set(Keys.GUARD_DECISION, request.guardDecision().map(Formats::label));
    set(Keys.MAX_TOKENS, request.maxTokens());
    if (request.attempt() > 1) {
      span.setAttribute(Keys.ATTEMPT, request.attempt());
    }
  }

  private void describeReply(Reply reply) {
    span.setAttribute(Keys.OUTCOME, Formats.label(reply.outcome()));
    if (reply.outcome().isFailure()) {
      span.setStatus(StatusCode.ERROR);
      span.setAttribute(Keys.ERROR_TYPE, reply.errorType().orElse(Labels.OTHER));
    }
    set(Keys.HTTP_STATUS, reply.httpStatus().map(Integer::longValue));
    set(Keys.RESPONSE_ID, reply.id());
    set(Keys.RESPONSE_MODEL, reply.model());
    Optional<String> missing =
        reply.outcome().isFailure() ? Optional.of("error") : Optional.empty();
    set(Keys.FINISH_REASONS, reply.finishReason().or(() -> missing).map(List::of));
  }

  private void describeUsage(Reply reply) {
    set(Keys.INPUT_TOKENS, reply.usage().inputTokens());
    set(Keys.CACHED_TOKENS, reply.usage().cachedTokens());
    set(Keys.CACHE_WRITE_TOKENS, reply.usage().cacheWriteTokens());
    set(Keys.OUTPUT_TOKENS, reply.usage().outputTokens());
    set(Keys.REASONING_TOKENS, reply.usage().reasoningTokens());
  }

  private void describeConclusions(CallRecord call) {
    span.setAttribute(Keys.SPLIT, Formats.label(call.split()));
    set(Keys.FIRST_CHUNK, call.timeline().firstToken().map(Keys::seconds));
    call.timePerOutputToken().ifPresent(time -> span.setAttribute(Keys.TPOT, seconds(time)));
    set(Keys.WORK_OR_LOAD, call.workOrLoad().map(Keys::seconds));
    set(Keys.SLOWDOWN, call.slowdown().map(Keys::seconds));
    if (!call.flags().isEmpty()) {
      List<String> flags = new ArrayList<>(call.flags().size());
      call.flags().forEach(flag -> flags.add(Formats.label(flag)));
      span.setAttribute(Keys.FLAGS, flags);
    }
  }

  private void addEvents(Timeline timeline) {
    addEvent("llm.latency.headers", timeline.headers());
    addEvent("llm.latency.first_token", timeline.firstToken());
    addEvent("llm.latency.tenth_token", timeline.tenthToken());
    if (!timeline.firstAnswer().equals(timeline.firstToken())) {
      addEvent("llm.latency.first_answer", timeline.firstAnswer());
    }
  }

  private void addEvent(String name, Optional<Duration> moment) {
    if (moment.isPresent()) {
      span.addEvent(name, start + moment.get().toNanos(), NANOSECONDS);
    }
  }

  private <T> void set(AttributeKey<T> key, Optional<T> value) {
    if (value.isPresent()) {
      span.setAttribute(key, value.get());
    }
  }
}
