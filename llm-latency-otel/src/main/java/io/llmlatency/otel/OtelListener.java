package io.llmlatency.otel;

import static java.util.Objects.requireNonNull;

import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallObserver;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.guard.GuardListener;
import io.llmlatency.guard.Queued;
import io.llmlatency.objective.Objectives;
import io.llmlatency.timeout.TimeoutCheck;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.util.Optional;

/**
 * Gives each call a span with a child for each phase, and records its figures in histograms. It
 * also exports the metrics of its {@code LlmLatency}'s rules and guards. Thread-safe.
 *
 * <pre>{@code
 * LlmLatency latency = LlmLatency.builder().listener(OtelListener.create(openTelemetry)).build();
 * }</pre>
 *
 * <p>The span's parent is the one that is current where the call is made. Its W3C trace context
 * goes on the request, unless the request has one; baggage never does. Names follow OpenTelemetry's
 * GenAI conventions, v0.1.0, and what those lack is under {@code llm.latency}.
 */
public final class OtelListener implements CallListener, GuardListener {
  static final String SCOPE = "io.llmlatency";

  private final OpenTelemetry openTelemetry;
  private final Tracer tracer;
  private final CappedNames models;
  private final CallMetrics metrics;
  private final TimeoutTelemetry timeouts;
  private final GuardTelemetry guards;

  private OtelListener(Builder builder) {
    this.openTelemetry = builder.openTelemetry;
    this.tracer = builder.openTelemetry.getTracer(SCOPE);
    this.models = new CappedNames(builder.maxNames);
    Meter meter = builder.openTelemetry.getMeter(SCOPE);
    this.metrics = new CallMetrics(meter, new SeriesCatalog(models, builder.maxNames));
    this.timeouts = new TimeoutTelemetry(meter, builder.maxNames);
    this.guards = new GuardTelemetry(meter, models, builder.maxNames);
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
    return start(Context.current(), request);
  }

  @Override
  public CallListener bindToCaller() {
    Context caller = Context.current();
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
    context.listeners(Objectives.class).forEach(rule -> RuleMetrics.export(openTelemetry, rule));
    context.listeners(TrendAlerts.class).forEach(rule -> RuleMetrics.export(openTelemetry, rule));
    context.listeners(TimeoutCheck.class).stream().findFirst().ifPresent(timeouts::use);
  }

  @Override
  public void onDecision(GuardDecision decision, CallRequest request, Optional<Queued> queued) {
    guards.record(decision, request, queued);
  }

  private CallObserver start(Context parent, CallRequest request) {
    return new CallSpan(tracer, models, metrics, timeouts, parent, request);
  }

  /** Builds an {@link OtelListener}. */
  public static final class Builder {
    private final OpenTelemetry openTelemetry;
    private int maxNames = 100;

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

    /** Returns a new listener. */
    public OtelListener build() {
      return new OtelListener(this);
    }
  }
}
