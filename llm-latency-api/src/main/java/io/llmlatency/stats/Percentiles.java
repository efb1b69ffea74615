package io.llmlatency.stats;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.RuleContext;
import io.llmlatency.internal.aggregation.KeyedWindow;
import io.llmlatency.internal.aggregation.TimeSpan;
import io.llmlatency.internal.aggregation.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the percentiles of recent calls, by every {@link Dimension}. Thread-safe.
 *
 * <pre>{@code
 * Percentiles percentiles = Percentiles.create();
 * LlmLatency latency = LlmLatency.builder().listener(percentiles).build();
 * ...
 * Optional<Duration> p95 = percentiles.snapshot().total().of(Figure.TTFT).p95();
 * }</pre>
 *
 * <p>A call belongs to the moment at which it ended, whenever it is handed over.
 */
public final class Percentiles implements CallListener {
  private static final Dimension[] DIMENSIONS = Dimension.values();

  private final Window window;
  private final RuleContext context;
  private final KeyedWindow<List<String>, FigureTally> tallies;

  private Percentiles(Builder builder) {
    this.window = builder.window;
    this.context = new RuleContext(builder.clock);
    this.tallies =
        new KeyedWindow<>(
            Collections.nCopies(DIMENSIONS.length, Group.OVERFLOW),
            new KeyedWindow.Limits(builder.maxKeys, builder.maxBytes),
            window,
            context,
            FigureTally::new);
  }

  /** Returns percentiles of the last five minutes. */
  public static Percentiles create() {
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
    String[] key = new String[DIMENSIONS.length];
    Arrays.setAll(key, i -> DIMENSIONS[i].of(call));
    tallies.add(Arrays.asList(key), call);
  }

  /** Returns the figures of the window that ends now. */
  public PercentileSnapshot snapshot() {
    Instant now = context.instant();
    Map<List<String>, FigureTally> byKey = tallies.read(now);
    TimeSpan span = new TimeSpan();
    byKey.values().forEach(tally -> span.addAll(tally.span));
    return new PercentileSnapshot(byKey, window.period(span, now));
  }

  /** Builds {@link Percentiles}. */
  public static final class Builder {
    private Window window = Window.sliding(Duration.ofMinutes(5));
    private @Nullable InstantSource clock;
    private int maxKeys = 256;
    private long maxBytes = 16_000_000;

    private Builder() {}

    /**
     * Sets how far back the figures reach, by default five minutes. The window moves in steps of a
     * fifth, so it holds up to a fifth more.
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

    /** Sets how many combinations of all dimensions are kept apart, by default 256. */
    public Builder maxKeys(int keys) {
      this.maxKeys = (int) Checks.positive("maxKeys", keys);
      return this;
    }

    /** Sets the heap beyond which the least used keys join the overflow, by default 16 MB. */
    public Builder maxBytes(long bytes) {
      this.maxBytes = Checks.positive("maxBytes", bytes);
      return this;
    }

    /** Sets the clock that says where the window ends, by default the {@code LlmLatency}'s. */
    public Builder clock(InstantSource clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /** Returns a new instance. */
    public Percentiles build() {
      return new Percentiles(this);
    }
  }
}
