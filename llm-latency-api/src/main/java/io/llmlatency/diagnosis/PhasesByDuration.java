package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.aggregation.PhaseSums;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Where the time went, in bands of calls that took about equally long. */
final class PhasesByDuration {
  /** A band is a 32nd of a doubling wide: the leading bits of a float order it by size. */
  private static final int DROPPED_BITS = 23 - 5;

  private final Map<Integer, PhaseSums> bands = new HashMap<>();

  void add(CallRecord call) {
    band(Float.floatToIntBits((float) call.duration().toNanos()) >> DROPPED_BITS).add(call);
  }

  void addAll(PhasesByDuration other) {
    other.bands.forEach((number, band) -> band(number).add(band, 1));
  }

  long bytes() {
    return bands.size() * 230L;
  }

  /**
   * Returns where the time went in the calls from one rank to another, counted from the fastest.
   */
  Map<Phase, Double> shares(double fromRank, double toRank) {
    PhaseSums sums = new PhaseSums();
    double before = 0;
    for (PhaseSums band : new TreeMap<>(bands).values()) {
      double inside = Math.min(toRank, before + band.calls()) - Math.max(fromRank, before);
      sums.add(band, Math.max(0, inside) / band.calls());
      before += band.calls();
    }
    Map<Phase, Double> shares = new HashMap<>(sums.shares());
    shares.values().removeIf(share -> share == 0);
    return shares;
  }

  private PhaseSums band(int number) {
    return bands.computeIfAbsent(number, unused -> new PhaseSums());
  }
}
