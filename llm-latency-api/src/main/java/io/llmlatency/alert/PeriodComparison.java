package io.llmlatency.alert;

import static java.util.Objects.requireNonNull;

import io.llmlatency.alert.Change.Profile;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Rule;
import io.llmlatency.internal.BoundedMap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Compares the calls that started from some moment on with those that started before it, by the
 * tests of {@link TrendAlerts}. Earlier incidents are left out of what counts as normal.
 * Thread-safe.
 *
 * @see TrendAlerts.Builder#compareSince
 */
public final class PeriodComparison implements Rule<List<Change>> {
  /** So many calls in a row are an incident if a median in them is twice the usual one. */
  private static final int INCIDENT_CALLS = 10;

  private final Instant since;
  private final Settings settings;
  private final BoundedMap<Traffic, Samples> keys;

  private record Samples(Sampler before, Sampler after) {}

  PeriodComparison(Instant since, Settings settings, int maxKeys) {
    this.since = requireNonNull(since, "since");
    this.settings = settings;
    this.keys = new BoundedMap<>(maxKeys, unused -> false);
  }

  /** The start of the period. */
  public Instant since() {
    return since;
  }

  @Override
  public synchronized void onCall(CallRecord call) {
    Samples samples =
        keys.getOrCreate(
            Traffic.of(call.request()), unused -> new Samples(new Sampler(), new Sampler()));
    if (samples != null) {
      (call.request().startedAt().isBefore(since) ? samples.before : samples.after).add(call);
    }
  }

  /**
   * Returns a change, the worst first, for each traffic that has calls in the period and 30 before
   * it. One without causes says that nothing is significantly worse.
   */
  @Override
  public synchronized List<Change> snapshot() {
    return keys.asMap().entrySet().stream()
        .flatMap(entry -> compare(entry.getKey(), entry.getValue()).stream())
        .sorted(Change.WORST_FIRST)
        .toList();
  }

  private Optional<Change> compare(Traffic traffic, Samples samples) {
    List<CallSample> before = withoutIncidents(samples.before.calls());
    List<CallSample> after = samples.after.calls();
    Monitor monitor = new Monitor(traffic, settings, unused -> {});
    monitor.addWindow(before, since);
    monitor.addWindow(after, since);
    if (after.isEmpty() || monitor.judgedWindows() == 0) {
      return Optional.empty();
    }
    Statistic median = Statistic.P50;
    Change none =
        new Change(
            traffic,
            since,
            List.of(),
            false,
            median,
            Profile.of(before, median),
            Profile.of(after, median));
    return Optional.of(monitor.change().orElse(none));
  }

  private List<CallSample> withoutIncidents(List<CallSample> calls) {
    Map<Signal, Double> limits = new EnumMap<>(Signal.class);
    for (Signal signal : Signal.values()) {
      limits.put(
          signal, 2 * (CallSample.median(calls, signal::value) + settings.leastRiseMillis()));
    }
    List<CallSample> normal = new ArrayList<>();
    for (int i = 0; i < calls.size(); i += INCIDENT_CALLS) {
      List<CallSample> run = calls.subList(i, Math.min(calls.size(), i + INCIDENT_CALLS));
      if (limits.entrySet().stream()
          .noneMatch(limit -> CallSample.median(run, limit.getKey()::value) > limit.getValue())) {
        normal.addAll(run);
      }
    }
    return normal.size() < Trend.LEAST_BASELINE_CALLS ? calls : normal;
  }
}
