package io.llmlatency.alert;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.RuleContext;
import io.llmlatency.internal.aggregation.Calls;
import io.llmlatency.internal.aggregation.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Raises an alert when a phase is clearly slower than it was in the first windows, and clears it
 * when the phase is back. Each scenario, endpoint and model has its own baseline. Thread-safe.
 *
 * <pre>{@code
 * TrendAlerts alerts = TrendAlerts.builder().onAlert(pager::send).build();
 * LlmLatency latency = LlmLatency.builder().listener(alerts).build();
 * }</pre>
 *
 * <p>There is no thread: a window is judged, and callbacks run, when calls arrive from beyond its
 * end. Calls must come roughly in the order of their end.
 */
public final class TrendAlerts implements CallListener {
  private static final System.Logger LOG = System.getLogger("io.llmlatency.alert");

  private final LongAdder unwatchedCalls = new LongAdder();
  private final LongAdder judgedWindowsOfDroppedKeys = new LongAdder();
  private final BoundedMap<Traffic, WindowCutter> keys;
  private final Settings settings;
  private final RuleContext context;
  private final EventLog events;
  private final Instant since;
  private final @Nullable PeriodComparison period;

  private TrendAlerts(Builder builder, @Nullable Instant since) {
    this.since = since == null ? Instant.MIN : since;
    this.period =
        since == null ? null : new PeriodComparison(since, builder.settings(1), builder.maxKeys);
    this.settings = builder.settings(builder.baselineWindows);
    this.keys = new BoundedMap<>(builder.maxKeys);
    this.context = new RuleContext(builder.clock);
    List<Consumer<Alert>> onAlert = new ArrayList<>(builder.onAlert);
    List<Consumer<WorkloadChange>> onChange = new ArrayList<>(builder.onChange);
    if (builder.logs) {
      onAlert.add(0, alert -> log(alert.isActive(), alert));
      onChange.add(0, change -> log(false, change));
    }
    this.events = new EventLog(context, onAlert, onChange);
  }

  /** Returns alerts with the defaults, which go to the log {@code io.llmlatency.alert}. */
  public static TrendAlerts create() {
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
    boolean compared = period == null || period.add(call);
    // A replay has no other time than the call's to judge idleness by.
    WindowCutter windows =
        keys.getOrCreate(
            Traffic.of(call.request()), this::watch, other -> retireIfIdle(other, call));
    if (windows == null || !compared) {
      unwatchedCalls.increment();
    }
    if (windows != null && windows.add(call)) {
      // Traffic that has stopped, as after a switch of model, would keep its alerts for ever.
      inOrder().forEachOrdered(other -> other.clearIfIdle(Calls.endMillis(call)));
    }
    events.deliver();
  }

  /** Returns what has been found, in all windows that have ended by now. */
  public AlertSnapshot snapshot() {
    long now = context.millis();
    List<TrendEvent> pending = new ArrayList<>();
    List<Monitor> previews = inOrder().map(each -> each.preview(now, pending::add)).toList();
    List<TrendEvent> all =
        events.with(pending, previews.stream().flatMap(Monitor::activeEvents).toList()).stream()
            .filter(event -> !event.clearedAt().orElse(since).isBefore(since))
            .toList();
    return new AlertSnapshot(
        period != null ? period.changes() : changes(previews),
        all.stream().filter(Alert.class::isInstance).map(Alert.class::cast).toList(),
        all.stream()
            .filter(WorkloadChange.class::isInstance)
            .map(WorkloadChange.class::cast)
            .toList(),
        judgedWindowsOfDroppedKeys.sum()
            + previews.stream().mapToLong(Monitor::judgedWindows).sum(),
        unwatchedCalls.sum());
  }

  /** Judges the open windows too, as at the end of a run or a log, and returns a snapshot. */
  public AlertSnapshot finish() {
    inOrder().forEachOrdered(windows -> windows.closeUntil(Long.MAX_VALUE));
    events.deliver();
    return snapshot();
  }

  /** Accepts the present as normal: clears every alert, and learns new baselines. */
  public void resetBaselines() {
    Instant now = context.instant();
    inOrder().forEachOrdered(windows -> windows.reset(now));
    events.deliver();
  }

  private static List<Change> changes(List<Monitor> monitors) {
    return monitors.stream()
        .flatMap(monitor -> monitor.change().stream())
        .sorted(Change.WORST_FIRST)
        .toList();
  }

  /** A fixed order, so that alerts found in one reading are listed alike in every replay. */
  private Stream<WindowCutter> inOrder() {
    return keys.asMap().entrySet().stream()
        .map(entry -> Map.entry(entry.getKey().toString(), entry.getValue()))
        .sorted(Map.Entry.comparingByKey())
        .map(Map.Entry::getValue);
  }

  private WindowCutter watch(Traffic traffic) {
    return new WindowCutter(settings.windowMillis(), new Monitor(traffic, settings, events::add));
  }

  private boolean retireIfIdle(WindowCutter windows, CallRecord latest) {
    boolean idle = windows.clearIfIdle(Calls.endMillis(latest));
    if (idle) {
      judgedWindowsOfDroppedKeys.add(windows.judgedWindows());
    }
    return idle;
  }

  private static void log(boolean warns, Object event) {
    // Names come from callers, and must not be able to start a line of their own.
    LOG.log(
        warns ? System.Logger.Level.WARNING : System.Logger.Level.INFO,
        () -> event.toString().replaceAll("\\p{Cc}", " "));
  }

  /** Builds {@link TrendAlerts}. */
  public static final class Builder {
    private final List<Consumer<Alert>> onAlert = new ArrayList<>();
    private final List<Consumer<WorkloadChange>> onChange = new ArrayList<>();
    private long windowMillis = Duration.ofMinutes(5).toMillis();
    private int baselineWindows = 3;
    private double tolerance = 0.3;
    private Duration leastRise = Duration.ofMillis(5);
    private int maxKeys = 100;
    private boolean logs = true;
    private @Nullable InstantSource clock;

    private Builder() {}

    /**
     * Adds a callback, which gets each alert when it starts and again when it clears. Callbacks run
     * one at a time, on a thread that is ending a call, and must not block.
     */
    public Builder onAlert(Consumer<Alert> callback) {
      onAlert.add(requireNonNull(callback, "callback"));
      return this;
    }

    /** Adds a callback for longer prompts or answers, which is run as {@link #onAlert} says. */
    public Builder onWorkloadChange(Consumer<WorkloadChange> callback) {
      onChange.add(requireNonNull(callback, "callback"));
      return this;
    }

    /** Sets the length of a window, by default five minutes. */
    public Builder window(Duration length) {
      this.windowMillis = Window.checkedMillis(length);
      return this;
    }

    /** Sets how many windows are taken as the baseline without being judged, by default three. */
    public Builder baselineWindows(int windows) {
      if (windows < 1 || windows > 24) {
        throw new IllegalArgumentException(
            "baselineWindows must be from 1 to 24, but is " + windows);
      }
      this.baselineWindows = windows;
      return this;
    }

    /** Sets the share by which a phase must be worse, by default 0.3. */
    public Builder tolerance(double share) {
      if (!(share > 0 && share <= 10)) {
        throw new IllegalArgumentException(
            "tolerance must be a share above 0 and at most 10, such as 0.3, but is " + share);
      }
      this.tolerance = share;
      return this;
    }

    /**
     * Sets the time by which a median must rise too, by default 5 ms. A tail needs five times it.
     */
    public Builder leastRise(Duration time) {
      this.leastRise = Checks.positive("leastRise", time);
      return this;
    }

    /** Sets how many combinations of scenario, endpoint and model are watched, by default 100. */
    public Builder maxKeys(int keys) {
      this.maxKeys = (int) Checks.positive("maxKeys", keys);
      return this;
    }

    /** Sets whether alerts and changes of workload are logged. By default they are. */
    public Builder logWarnings(boolean logs) {
      this.logs = logs;
      return this;
    }

    /** Sets the clock that says where the window ends, by default the {@code LlmLatency}'s. */
    public Builder clock(InstantSource clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /** Returns a new instance. */
    public TrendAlerts build() {
      return new TrendAlerts(this, null);
    }

    /**
     * Returns an instance for a report on the calls from {@code since} on. Its snapshot leaves out
     * what had cleared by then, and its changes compare those calls with the earlier ones. A change
     * without causes says that nothing is significantly worse.
     */
    public TrendAlerts buildSince(Instant since) {
      return new TrendAlerts(this, requireNonNull(since, "since"));
    }

    private Settings settings(int firstWindows) {
      return new Settings(windowMillis, firstWindows, tolerance, Durations.toMillis(leastRise));
    }
  }
}
