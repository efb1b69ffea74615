package io.llmlatency.internal.aggregation;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The time in each phase, and in load and in work, summed over calls. Not thread-safe. */
@SuppressWarnings("EnumOrdinal") // An index into an array that stays in this process.
public final class PhaseSums {
  private static final Phase[] PHASES = Phase.values();

  private final Set<Phase> seen = EnumSet.noneOf(Phase.class);
  private final double[] phaseNanos = new double[PHASES.length];
  private double calls;
  private double allNanos;

  // Over the calls whose load is known.
  private double knownNanos;
  private double serverNanos;
  private double loadNanos;
  private double slowdownNanos;
  private double workOrLoadNanos;

  public void add(CallRecord call) {
    calls++;
    allNanos += nanos(call.duration());
    for (Phase phase : PHASES) {
      Duration time = call.phases().get(phase);
      if (time != null) {
        seen.add(phase);
        phaseNanos[phase.ordinal()] += nanos(time);
      }
    }
    Optional<Duration> load = call.load();
    if (load.isPresent()) {
      knownNanos += nanos(call.duration());
      serverNanos += nanos(call.serverTime());
      loadNanos += nanos(load.get());
      slowdownNanos += nanos(call.slowdown().orElse(Duration.ZERO));
      workOrLoadNanos += nanos(call.workOrLoad().orElse(Duration.ZERO));
    }
  }

  /** Adds a share of other sums, from 0 to 1. */
  public void add(PhaseSums other, double share) {
    seen.addAll(other.seen);
    for (int i = 0; i < phaseNanos.length; i++) {
      phaseNanos[i] += share * other.phaseNanos[i];
    }
    calls += share * other.calls;
    allNanos += share * other.allNanos;
    knownNanos += share * other.knownNanos;
    serverNanos += share * other.serverNanos;
    loadNanos += share * other.loadNanos;
    slowdownNanos += share * other.slowdownNanos;
    workOrLoadNanos += share * other.workOrLoadNanos;
  }

  public double calls() {
    return calls;
  }

  /** The share of each phase that any call has. */
  public Map<Phase, Double> shares() {
    Map<Phase, Double> shares = new EnumMap<>(Phase.class);
    if (allNanos > 0) {
      seen.forEach(phase -> shares.put(phase, phaseNanos[phase.ordinal()] / allNanos));
    }
    return Collections.unmodifiableMap(shares);
  }

  /** Absent unless the load is known for most of the time. */
  public Optional<LoadShare> load() {
    if (2 * knownNanos <= allNanos) {
      return Optional.empty();
    }
    double workNanos = serverNanos - loadNanos - workOrLoadNanos;
    return Optional.of(
        new LoadShare(
            loadNanos / knownNanos,
            slowdownNanos / knownNanos,
            workNanos / knownNanos,
            workOrLoadNanos / knownNanos));
  }

  private static double nanos(Duration time) {
    return (double) time.toNanos();
  }
}
