package io.llmlatency.alert;

import io.llmlatency.alert.Change.Profile;
import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.statistics.Statistics;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Compares the calls that started from some moment on with those that started before it, by the
 * tests of {@link TrendAlerts}. Earlier incidents are left out of what counts as normal.
 * Thread-safe.
 */
final class PeriodComparison {
  /** A run of this many calls is an incident if any signal in it is twice that of a usual run. */
  private static final int RUN_CALLS = 10;

  private final Instant since;
  private final Settings settings;
  private final BoundedMap<Traffic, Samples> keys;

  private record Samples(Sampler before, Sampler after) {}

  PeriodComparison(Instant since, Settings settings, int maxKeys) {
    this.since = since;
    this.settings = settings;
    this.keys = new BoundedMap<>(maxKeys);
  }

  /** Returns false if there is no room for the call's traffic. */
  synchronized boolean add(CallRecord call) {
    Samples samples =
        keys.getOrCreate(
            Traffic.of(call.request()), unused -> new Samples(new Sampler(), new Sampler()));
    if (samples != null) {
      (call.request().startedAt().isBefore(since) ? samples.before : samples.after).add(call);
    }
    return samples != null;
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
    List<List<CallSample>> runs = new ArrayList<>();
    for (int i = 0; i < calls.size(); i += RUN_CALLS) {
      runs.add(calls.subList(i, Math.min(calls.size(), i + RUN_CALLS)));
    }
    List<List<CallSample>> usualRuns = new ArrayList<>(runs);
    for (Signal signal : Signal.values()) {
      double[] levels =
          runs.stream().mapToDouble(run -> level(signal, run)).filter(Double::isFinite).toArray();
      double noise = signal.isFailure() ? 1.0 / RUN_CALLS : settings.leastRiseMillis();
      double limit = 2 * (Statistics.nearestRank(levels, 0.5) + noise);
      usualRuns.removeIf(run -> level(signal, run) > limit);
    }
    List<CallSample> normal = usualRuns.stream().flatMap(List::stream).toList();
    return normal.size() < Trend.MIN_BASELINE_CALLS ? calls : normal;
  }

  /** The share of some calls that failed, or their median value. */
  private static double level(Signal signal, List<CallSample> calls) {
    return signal.isFailure()
        ? CallSample.mean(calls, signal::value)
        : CallSample.median(calls, signal::value);
  }
}
