package io.llmlatency.otel;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.llmlatency.call.CallObserver;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Outcome;
import io.llmlatency.internal.metrics.CallMetrics;
import io.llmlatency.otel.SpanTargets.Target;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The span of one call, from its start. A trace holds one model span for each call, since backends
 * count those. Where a framework or an SDK makes it, this class makes no second one.
 */
final class CallSpan implements CallObserver {
  /** The name of a call's span where another is the model span. */
  private static final String ATTEMPT = "attempt";

  private final Shared shared;
  private final boolean parentHasUsage;
  private final long start;
  private final Role role;
  private final Target target;
  private final Span span;
  private final Context context;

  private enum Role {
    /** The span is the model span, and made here. */
    MODEL,
    /** It is made here, beside or under an SDK's model span. */
    ATTEMPT,
    /** It is a framework's model span, which the framework names and ends. */
    BORROWED
  }

  /** What was current where the call was made. */
  record Caller(Context parent, boolean hasUsage, Optional<Span> modelSpan) {}

  /** What the spans of one listener share. It has no metrics if they would go nowhere. */
  record Shared(
      Tracer tracer,
      TextMapPropagator propagator,
      SpanTargets targets,
      @Nullable CallMetrics<Context> metrics,
      TimeoutAttributes timeouts) {}

  CallSpan(Shared shared, Caller caller, CallRequest request) {
    this.shared = shared;
    this.parentHasUsage = caller.hasUsage();
    Instant startedAt = request.startedAt();
    this.start = SECONDS.toNanos(startedAt.getEpochSecond()) + startedAt.getNano();
    // With no model this may yet turn out to be no LLM call, and attributes cannot be removed.
    this.target = shared.targets().of(request, /* withOperation= */ request.model().isPresent());
    if (caller.modelSpan().isPresent()) {
      this.role = Role.BORROWED;
      this.span = caller.modelSpan().get().setAllAttributes(target.withoutModel());
    } else if (request.tracedByClient()) {
      this.role = Role.ATTEMPT;
      this.span = startSpan(ATTEMPT, caller.parent(), target.withoutModel());
    } else {
      this.role = Role.MODEL;
      this.span = startSpan(target.name(), caller.parent(), target.attributes());
    }
    this.context = caller.parent().with(span);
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
    // The framework may try again, and its span must not keep this attempt's error.
    boolean borrowed = role == Role.BORROWED && span.isRecording() && call.outcome() == Outcome.OK;
    Span described =
        role == Role.BORROWED && !borrowed
            ? startSpan(ATTEMPT, context, target.withoutModel())
            : span;
    try {
      if (described.isRecording()) {
        describe(call, described);
      }
    } finally {
      if (!borrowed) {
        described.end(start + call.duration().toNanos(), NANOSECONDS);
      }
    }
    if (shared.metrics() != null) {
      shared.metrics().record(call, context);
    }
  }

  /** The span has been propagated, so it ends as that of a plain request. */
  @Override
  public void onDiscard() {
    if (role != Role.BORROWED) {
      span.updateName("POST").end();
    }
  }

  private Span startSpan(String name, Context parent, Attributes attributes) {
    return shared
        .tracer()
        .spanBuilder(name)
        .setParent(parent)
        .setSpanKind(SpanKind.CLIENT)
        .setStartTimestamp(start, NANOSECONDS)
        .setAllAttributes(attributes)
        .startSpan();
  }

  private void describe(CallRecord call, Span described) {
    // A wrapped call, or one whose body can be read only once, learns of its target late.
    Target latest = shared.targets().of(call.request(), /* withOperation= */ true);
    if (!latest.equals(target)) {
      if (role == Role.MODEL) {
        described.updateName(latest.name()).setAllAttributes(latest.attributes());
      } else {
        described.setAllAttributes(latest.withoutModel());
      }
    }
    CallAttributes attributes = new CallAttributes(call, described);
    attributes.addMeasurements(start);
    if (role == Role.MODEL) {
      attributes.addRequestAndResponse();
      // A backend adds up the token counts of all the spans in a trace.
      if (!parentHasUsage && !call.request().tracedByClient()) {
        attributes.addUsage();
      }
    }
    shared.timeouts().describe(call, described);
    PhaseSpans.add(shared.tracer(), context.with(described), start, call);
  }
}
