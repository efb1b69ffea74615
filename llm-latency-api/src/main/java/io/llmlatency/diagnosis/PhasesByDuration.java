package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The time in each phase, and in load and work, summed over calls that took about equally long. */
@SuppressWarnings("EnumOrdinal") // An index into arrays that stay in this process.
final class PhasesByDuration {
  private static final Phase[] PHASES = Phase.values();

  // Columns after the phases, over the calls whose load is known.
  private static final int WITH_LOAD = PHASES.length;
  private static final int LOAD = WITH_LOAD + 1;
  private static final int SLOWDOWN = WITH_LOAD + 2;
  private static final int WORK = WITH_LOAD + 3;
  private static final int COLUMNS = WITH_LOAD + 4;

  /** A band is a 32nd of a doubling wide: the leading bits of a float order it by size. */
  private static final int DROPPED_BITS = 23 - 5;

  private final Map<Integer, Band> bands = new HashMap<>();

  private static final class Band {
    final double[] micros = new double[COLUMNS];
    long calls;

    void addAll(Band other) {
      Arrays.setAll(micros, i -> micros[i] + other.micros[i]);
      calls += other.calls;
    }
  }

  void add(CallRecord call) {
    Band band = band(Float.floatToIntBits((float) call.duration().toNanos()) >> DROPPED_BITS);
    band.calls++;
    call.phases().forEach((phase, time) -> band.micros[phase.ordinal()] += WhatIf.micros(time));
    Optional<Duration> load = call.load();
    if (load.isPresent()) {
      band.micros[WITH_LOAD] += WhatIf.micros(call.duration());
      band.micros[LOAD] += WhatIf.micros(load);
      band.micros[SLOWDOWN] += WhatIf.micros(call.slowdown());
      band.micros[WORK] += WhatIf.micros(call.serverTime().minus(load.get()));
    }
  }

  void addAll(PhasesByDuration other) {
    other.bands.forEach((number, band) -> band(number).addAll(band));
  }

  long bytes() {
    return bands.size() * 180L;
  }

  /**
   * Returns where the time went in the calls from one rank to another, counted from the fastest.
   */
  Breakdown breakdown(Duration duration, double fromRank, double toRank) {
    double[] sums = new double[COLUMNS];
    double before = 0;
    for (Band band : new TreeMap<>(bands).values()) {
      double inside = Math.min(toRank, before + band.calls) - Math.max(fromRank, before);
      Arrays.setAll(sums, i -> sums[i] + band.micros[i] * Math.max(0, inside) / band.calls);
      before += band.calls;
    }
    double all = Arrays.stream(sums, 0, PHASES.length).sum();
    Map<Phase, Double> shares = new EnumMap<>(Phase.class);
    for (Phase phase : PHASES) {
      if (sums[phase.ordinal()] > 0) {
        shares.put(phase, sums[phase.ordinal()] / all);
      }
    }
    double known = sums[WITH_LOAD];
    LoadShare load = new LoadShare(sums[LOAD] / known, sums[SLOWDOWN] / known, sums[WORK] / known);
    return new Breakdown(duration, shares, Optional.of(load).filter(unused -> 2 * known > all));
  }

  private Band band(int number) {
    return bands.computeIfAbsent(number, unused -> new Band());
  }
}
