package io.llmlatency.micrometer;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.guard.GuardListener;
import io.llmlatency.guard.Queued;
import io.llmlatency.internal.metrics.CallMetrics;
import io.llmlatency.internal.metrics.RuleSeries;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Records calls, and the state of its {@code LlmLatency}'s rules and guards, in a {@link
 * MeterRegistry}. Make one for each {@code LlmLatency}, whose closing removes the rules' meters.
 * Thread-safe.
 *
 * <pre>{@code
 * LlmLatency latency = LlmLatency.builder().listener(MicrometerListener.create(registry)).build();
 * }</pre>
 *
 * <p>In Prometheus, the names, labels and buckets are those of {@code OtelListener}. Times are
 * timers, and so other backends get them in their registry's base unit.
 */
public final class MicrometerListener implements CallListener, GuardListener {
  private final MeterRegistry registry;
  private final int maxNames;
  private final CallMetrics<Void> metrics;
  private volatile @Nullable RuleMeters rules;

  private MicrometerListener(Builder builder) {
    this.registry = builder.registry;
    this.maxNames = builder.maxNames;
    this.metrics = new CallMetrics<>(maxNames, series -> Meters.bind(registry, series));
  }

  /** Returns a listener with the default settings. */
  public static MicrometerListener create(MeterRegistry registry) {
    return builder(registry).build();
  }

  /** Returns a builder. */
  public static Builder builder(MeterRegistry registry) {
    return new Builder(registry);
  }

  @Override
  public void attach(ListenerContext context) {
    RuleMeters meters = new RuleMeters(registry, RuleSeries.ofAll(context, maxNames), context);
    rules = meters;
    context.whenClosed(meters::close);
    meters.register();
  }

  @Override
  public void onCall(CallRecord call) {
    metrics.record(call, null);
    RuleMeters attached = rules;
    if (attached != null) {
      attached.registerSoon();
    }
  }

  @Override
  public void onTurn(TurnRecord turn) {
    metrics.recordTurn(turn, null);
  }

  @Override
  public void onDecision(GuardDecision decision, CallRequest request, Optional<Queued> queued) {
    metrics.recordDecision(decision, request, queued);
  }

  /** Builds a {@link MicrometerListener}. */
  public static final class Builder {
    private final MeterRegistry registry;
    private int maxNames = CallMetrics.DEFAULT_MAX_NAMES;

    private Builder(MeterRegistry registry) {
      this.registry = requireNonNull(registry, "registry");
    }

    /**
     * Caps how many models, how many scenarios and how many endpoints get their own name. Later
     * ones are called {@code _OTHER}, as is any combination beyond twice this number. The default
     * is 100.
     */
    public Builder maxNames(int count) {
      if (count <= 0) {
        throw new IllegalArgumentException("maxNames must be positive, but is " + count);
      }
      this.maxNames = count;
      return this;
    }

    /** Returns a new listener. */
    public MicrometerListener build() {
      return new MicrometerListener(this);
    }
  }
}
