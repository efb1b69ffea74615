package io.llmlatency.alert;

import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.aggregation.Calls;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Keeps a fair sample of a window's calls, in their order, and the same one in every replay. */
final class Sampler {
  /** From 500 to 1,000 calls fix a median to about 4%, even when a phase varies widely. */
  private static final int CAPACITY = 1_000;

  private final SplittableRandom random = new SplittableRandom(1);
  private List<Reading> kept = new ArrayList<>();
  private double chance = 1;
  private long lastEndMillis = Long.MIN_VALUE;

  void add(CallRecord call) {
    lastEndMillis = Math.max(lastEndMillis, Calls.endMillis(call));
    if (chance == 1 || random.nextDouble() < chance) {
      kept.add(new Reading(call));
      thinTo(chance);
    }
  }

  /** Moves this sample into another. */
  void drainTo(Sampler other) {
    if (!kept.isEmpty()) {
      thinTo(other.chance);
      other.thinTo(chance);
      other.kept.addAll(kept);
      other.thinTo(other.chance);
      other.lastEndMillis = Math.max(other.lastEndMillis, lastEndMillis);
    }
    kept = new ArrayList<>();
    chance = 1;
    lastEndMillis = Long.MIN_VALUE;
  }

  List<Reading> readings() {
    return kept;
  }

  long lastEndMillis() {
    return lastEndMillis;
  }

  private void thinTo(double greatestChance) {
    while (chance > greatestChance || kept.size() > CAPACITY) {
      kept.removeIf(unused -> random.nextBoolean());
      chance /= 2;
    }
  }
}
