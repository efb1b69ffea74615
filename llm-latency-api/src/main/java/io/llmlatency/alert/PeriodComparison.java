package io.llmlatency.alert;

import io.llmlatency.alert.Change.Profile;
import io.llmlatency.call.CallRecord;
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
 */
final class PeriodComparison {
  /** A run of this many calls is an incident if any median in it is twice the usual one. */
  private static final int INCIDENT_CALLS = 10;

  private final Instant since;
  private final Settings settings;
  private final BoundedMap<Traffic, Samples> keys;

  private record Samples(Sampler before, Sampler after) {}

  PeriodComparison(Instant since, Settings settings, int maxKeys) {
    this.since = since;
    this.settings = settings;
    this.keys = new BoundedMap<>(maxKeys);
  }

  synchronized void add(CallRecord call) {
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
  synchronized List<Change> changes() {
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
    return normal.size() < Trend.MIN_BASELINE_CALLS ? calls : normal;
  }
}
