package io.llmlatency.objective;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.RuleContext;
import io.llmlatency.internal.aggregation.Window;
import io.llmlatency.internal.aggregation.WindowedTally;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks calls and turns against objectives. Thread-safe.
 *
 * <pre>{@code
 * Objectives objectives = Objectives.create("ttft.p95<1.5s", "long-document:ttft.p95<6s");
 * LlmLatency latency = LlmLatency.builder().listener(objectives).build();
 * }</pre>
 *
 * <p>An objective with no scenario judges all calls together, except those of a scenario that has a
 * looser limit for the same figure and percentile. {@link Compliance} says how a call is counted.
 */
public final class Objectives implements CallListener {
  private final List<ObjectivesTally.Scope> scopes;
  private final Window window;
  private final RuleContext context;
  private final WindowedTally<ObjectivesTally> recent;
  private final WindowedTally<ObjectivesTally> allTime;
  private final RetryMatcher retries = new RetryMatcher();

  private Objectives(Builder builder) {
    this.scopes =
        builder.objectives.stream()
            .map(objective -> ObjectivesTally.Scope.of(objective, builder.objectives))
            .toList();
    this.window = builder.window;
    this.context = new RuleContext(builder.clock);
    this.recent = new WindowedTally<>(window, context, () -> new ObjectivesTally(scopes));
    this.allTime =
        new WindowedTally<>(Window.WHOLE_RUN, context, () -> new ObjectivesTally(scopes));
  }

  /** Returns these objectives, which are written as {@link Objective#parse} reads them. */
  public static Objectives create(String... objectives) {
    Builder builder = builder();
    Arrays.stream(objectives).map(Objective::parse).forEach(builder::add);
    return builder.build();
  }

  /** Returns a builder with no objectives. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the objectives, in the order in which they were added. */
  public List<Objective> list() {
    return scopes.stream().map(ObjectivesTally.Scope::objective).toList();
  }

  @Override
  public void attach(ListenerContext latency) {
    context.attach(latency);
  }

  @Override
  public void onCall(CallRecord call) {
    RetryMatcher.Failure retried = retries.add(call).orElse(null);
    for (WindowedTally<ObjectivesTally> tallies : List.of(recent, allTime)) {
      if (retried != null) {
        tallies.update(retried.endMillis(), tally -> tally.retract(retried));
      }
      tallies.add(call);
    }
  }

  @Override
  public void onTurn(TurnRecord turn) {
    for (WindowedTally<ObjectivesTally> tallies : List.of(recent, allTime)) {
      tallies.update(turn.endedAt().toEpochMilli(), tally -> tally.add(turn));
    }
  }

  /** Returns the result for the window that ends now. */
  public ObjectiveSnapshot snapshot() {
    Instant now = context.instant();
    return recent.total(now).snapshot(window, now);
  }

  /** Returns the result for every call so far. */
  public ObjectiveSnapshot wholeRun() {
    Instant now = context.instant();
    return allTime.total(now).snapshot(Window.WHOLE_RUN, now);
  }

  /** Builds {@link Objectives}. */
  public static final class Builder {
    private final Set<Objective> objectives = new LinkedHashSet<>();
    private Window window = Window.sliding(Duration.ofHours(1));
    private @Nullable InstantSource clock;

    private Builder() {}

    /** Adds an objective, unless it is there already. */
    public Builder add(Objective objective) {
      objectives.add(requireNonNull(objective, "objective"));
      return this;
    }

    /**
     * Sets how far back {@link #snapshot} reaches, by default an hour. The window moves in steps of
     * a fifth, so it holds up to a fifth more.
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

    /** Sets the clock that says where the window ends, by default the {@code LlmLatency}'s. */
    public Builder clock(InstantSource clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /** Returns a new instance. */
    public Objectives build() {
      return new Objectives(this);
    }
  }
}
