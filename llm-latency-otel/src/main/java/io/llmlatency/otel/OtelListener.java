package io.llmlatency.otel;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallObserver;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.guard.GuardListener;
import io.llmlatency.guard.Queued;
import io.llmlatency.internal.metrics.CallMetrics;
import io.llmlatency.internal.metrics.RuleSeries;
import io.llmlatency.internal.metrics.Series;
import io.llmlatency.timeout.TimeoutCheck;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.MeterProvider;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Gives each call a span with a child for each phase, and records its figures in histograms. It
 * also exports the metrics of its {@code LlmLatency}'s rules and guards, until that is closed.
 * Thread-safe.
 *
 * <pre>{@code
 * LlmLatency latency = LlmLatency.builder().listener(OtelListener.create(openTelemetry)).build();
 * }</pre>
 *
 * <p>The span's parent is the one that is current where the call is made. The instance's
 * propagators put its trace context on the request, unless the request has one, but never baggage.
 * Names follow OpenTelemetry's GenAI conventions, v0.1.0, and what those lack is under {@code
 * llm.latency}.
 */
public final class OtelListener implements CallListener, GuardListener {
  static final String SCOPE = "io.llmlatency";

  private static final System.Logger LOG = System.getLogger("io.llmlatency");

  private final OpenTelemetry meters;
  private final CallSpan.Shared shared;
  private final int maxNames;
  private final BooleanSupplier parentHasUsage;
  private final Supplier<Optional<Span>> modelSpan;
  private final CallMetrics<Context> metrics;
  private final TimeoutAttributes timeouts = new TimeoutAttributes();
  private final AtomicBoolean warnOfLostMetrics;

  private OtelListener(Builder builder) {
    if (!builder.spansOnly) {
      Instruments.checkVersion();
    }
    this.meters = builder.spansOnly ? OpenTelemetry.noop() : builder.openTelemetry;
    this.maxNames = builder.maxNames;
    this.parentHasUsage = builder.parentHasUsage;
    this.modelSpan = builder.modelSpan;
    Meter meter = meters.getMeter(SCOPE);
    this.metrics = new CallMetrics<>(maxNames, series -> Instruments.bind(meter, series));
    // An SDK that has no metric reader hands out the no-op meter.
    boolean noop = meter.getClass() == MeterProvider.noop().get(SCOPE).getClass();
    this.warnOfLostMetrics = new AtomicBoolean(noop && !builder.spansOnly);
    this.shared =
        new CallSpan.Shared(
            builder.openTelemetry.getTracer(SCOPE),
            builder.openTelemetry.getPropagators().getTextMapPropagator(),
            new SpanTargets(metrics::modelName),
            noop ? null : metrics,
            timeouts);
  }

  /** Returns a listener with the default settings. */
  public static OtelListener create(OpenTelemetry openTelemetry) {
    return builder(openTelemetry).build();
  }

  /** Returns a builder. */
  public static Builder builder(OpenTelemetry openTelemetry) {
    return new Builder(openTelemetry);
  }

  @Override
  public void onCall(CallRecord call) {
    onStart(call.request()).onEnd(call);
  }

  @Override
  public CallObserver onStart(CallRequest request) {
    return start(caller(), request);
  }

  @Override
  public void onTurn(TurnRecord turn) {
    metrics.recordTurn(turn, Context.current());
  }

  @Override
  public CallListener bindToCaller() {
    CallSpan.Caller caller = caller();
    return new CallListener() {
      @Override
      public void onCall(CallRecord call) {
        onStart(call.request()).onEnd(call);
      }

      @Override
      public CallObserver onStart(CallRequest request) {
        return start(caller, request);
      }
    };
  }

  @Override
  public void attach(ListenerContext context) {
    for (RuleSeries series : RuleSeries.ofAll(context, maxNames)) {
      context.whenClosed(RuleExport.start(meters, series)::stop);
    }
    context.listeners(TimeoutCheck.class).stream().findFirst().ifPresent(timeouts::use);
  }

  @Override
  public void onDecision(GuardDecision decision, CallRequest request, Optional<Queued> queued) {
    Series counted = metrics.recordDecision(decision, request, queued);
    if (queued.isPresent()) {
      // No call's span has the state of the queue, and a diverted one's does not name the primary.
      Attributes attributes =
          Keys.attributes(counted.labels()).toBuilder()
              .put("llm.latency.guard.waiting", queued.get().waiting())
              .put(
                  "llm.latency.guard.expected_wait",
                  CallMetrics.seconds(queued.get().expectedWait()))
              .build();
      Span.current().addEvent("llm.latency.guard", attributes);
    }
  }

  private CallSpan.Caller caller() {
    return new CallSpan.Caller(Context.current(), parentHasUsage.getAsBoolean(), modelSpan.get());
  }

  private CallObserver start(CallSpan.Caller caller, CallRequest request) {
    CallSpan span = new CallSpan(shared, caller, request);
    if (span.isRecording() && warnOfLostMetrics.compareAndSet(true, false)) {
      LOG.log(
          System.Logger.Level.WARNING,
          "LLM calls are traced, but their metrics go nowhere: this OpenTelemetry has no metric"
              + " reader. Give it one, or add a MicrometerListener and build the OtelListener with"
              + " spansOnly().");
    }
    return span;
  }

  /** Builds an {@link OtelListener}. */
  public static final class Builder {
    private final OpenTelemetry openTelemetry;
    private int maxNames = CallMetrics.DEFAULT_MAX_NAMES;
    private boolean spansOnly;
    private BooleanSupplier parentHasUsage = () -> false;
    private Supplier<Optional<Span>> modelSpan = Optional::empty;

    private Builder(OpenTelemetry openTelemetry) {
      this.openTelemetry = requireNonNull(openTelemetry, "openTelemetry");
    }

    /**
     * Caps how many models, how many scenarios and how many endpoints get their own name in metrics
     * and span names. Later ones are called {@code _OTHER}, as is any combination beyond twice this
     * number. The default is 100.
     */
    public Builder maxNames(int count) {
      if (count <= 0) {
        throw new IllegalArgumentException("maxNames must be positive, but is " + count);
      }
      this.maxNames = count;
      return this;
    }

    /**
     * Exports no metrics, for an application that records them elsewhere, as with Micrometer.
     * Without this, a warning is logged once if spans are recorded and metrics go nowhere.
     */
    public Builder spansOnly() {
      this.spansOnly = true;
      return this;
    }

    /**
     * Leaves the token counts off the span of a call when {@code test} is true where the call is
     * made. This is for a framework whose own span has them, so that a trace holds them once.
     */
    public Builder omitUsageWhen(BooleanSupplier test) {
      this.parentHasUsage = requireNonNull(test, "test");
      return this;
    }

    /**
     * Puts a call's measurements and phases on the model span of a framework, in place of a second
     * one, so that backends count the call once. A call that does not succeed, or that outlasts
     * that span, becomes its child {@code attempt}.
     *
     * @param current is asked where the call is made, and returns the framework's span if there is
     *     one
     */
    public Builder modelSpanFrom(Supplier<Optional<Span>> current) {
      this.modelSpan = requireNonNull(current, "current");
      return this;
    }

    /**
     * Returns a new listener.
     *
     * @throws IllegalStateException if it records metrics, and OpenTelemetry is older than 1.32
     */
    public OtelListener build() {
      return new OtelListener(this);
    }
  }
}
