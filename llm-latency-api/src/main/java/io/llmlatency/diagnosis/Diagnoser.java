package io.llmlatency.diagnosis;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.RuleContext;
import io.llmlatency.internal.aggregation.KeyedWindow;
import io.llmlatency.internal.aggregation.Window;
import io.llmlatency.stats.Group;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Says which phase holds the time of recent calls, and what each lever would save. Thread-safe.
 *
 * <pre>{@code
 * Diagnoser diagnoser = Diagnoser.create();
 * LlmLatency latency = LlmLatency.builder().listener(diagnoser).build();
 * ...
 * diagnoser.snapshot().ifPresent(System.out::println);
 * }</pre>
 */
public final class Diagnoser implements CallListener {
  private static final KeyedWindow.Limits LIMITS = new KeyedWindow.Limits(32, 16_000_000);
  private static final int SAMPLED_IN_A_SLICE = 256;
  private static final int SAMPLED_IN_A_RUN = 4_096;

  private final RuleContext context;
  private final KeyedWindow<String, DiagnosisTally> tallies;

  private Diagnoser(Builder builder) {
    this.context = new RuleContext(builder.clock);
    Alternative alternative = builder.alternative;
    int sampled = builder.window == Window.WHOLE_RUN ? SAMPLED_IN_A_RUN : SAMPLED_IN_A_SLICE;
    this.tallies =
        new KeyedWindow<>(
            Group.OVERFLOW,
            LIMITS,
            builder.window,
            context,
            () -> new DiagnosisTally(alternative, sampled));
  }

  /** Returns a diagnoser for the last five minutes. */
  public static Diagnoser create() {
    return builder().build();
  }

  /** Returns a builder with the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  @Override
  public void attach(ListenerContext latency) {
    context.attach(latency);
  }

  @Override
  public void onCall(CallRecord call) {
    tallies.add(call.request().scenario(), call);
  }

  /** Returns the diagnosis of all calls in the window that ends now, if any succeeded. */
  public Optional<Diagnosis> snapshot() {
    return Advisor.diagnose(tallies.total(context.instant()));
  }

  /** Returns why calls in that window fail or are given up, if many do, even if none succeeded. */
  public Optional<Conclusion> failures() {
    DiagnosisTally total = tallies.total(context.instant());
    return total.leftOut.conclusion(total.calls());
  }

  /**
   * Returns a diagnosis for each scenario with a successful call in that window, sorted by name.
   * Scenarios beyond 32 are together under {@link Group#OVERFLOW}.
   */
  public Map<String, Diagnosis> snapshotByScenario() {
    Map<String, Diagnosis> diagnoses = new TreeMap<>();
    tallies
        .read(context.instant())
        .forEach((name, tally) -> Advisor.diagnose(tally).ifPresent(it -> diagnoses.put(name, it)));
    return Collections.unmodifiableMap(diagnoses);
  }

  /** Builds a {@link Diagnoser}. */
  public static final class Builder {
    private Window window = Window.sliding(Duration.ofMinutes(5));
    private @Nullable InstantSource clock;
    private @Nullable Alternative alternative;

    private Builder() {}

    /**
     * Sets how far back the diagnosis reaches, by default five minutes. The window moves in steps
     * of a fifth, so it holds up to a fifth more.
     */
    public Builder window(Duration length) {
      this.window = Window.sliding(length);
      return this;
    }

    /** Keeps every call, in place of a window, as for a test run or a replay. */
    public Builder wholeRun() {
      this.window = Window.WHOLE_RUN;
      return this;
    }

    /** States a model that could be used instead. Without one, no change of model is advised. */
    public Builder alternative(String name, Duration timePerOutputToken) {
      this.alternative =
          new Alternative(
              Checks.notBlank("name", name),
              Checks.positive("timePerOutputToken", timePerOutputToken));
      return this;
    }

    /** Sets the clock that says where the window ends, by default the {@code LlmLatency}'s. */
    public Builder clock(InstantSource clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /** Returns a new instance. */
    public Diagnoser build() {
      return new Diagnoser(this);
    }
  }
}
