package io.llmlatency.alert;

import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.aggregation.Calls;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Keeps a fair sample of some calls, and the same one in every replay. */
final class Sampler {
  /** From 500 to 1,000 calls fix a median to about 4%, even when a phase varies widely. */
  private static final int CAPACITY = 1_000;

  private final SplittableRandom random = new SplittableRandom(1);
  private final List<CallSample> kept = new ArrayList<>();
  private double chance = 1;
  private long lastEndMillis = Long.MIN_VALUE;

  void add(CallRecord call) {
    lastEndMillis = Math.max(lastEndMillis, Calls.endMillis(call));
    if (chance == 1 || random.nextDouble() < chance) {
      kept.add(new CallSample(call));
      thinTo(chance);
    }
  }

  void addAll(Sampler other) {
    lastEndMillis = Math.max(lastEndMillis, other.lastEndMillis);
    thinTo(other.chance);
    for (CallSample call : other.kept) {
      if (chance == other.chance || random.nextDouble() < chance / other.chance) {
        kept.add(call);
      }
    }
    thinTo(chance);
  }

  void clear() {
    kept.clear();
    chance = 1;
    lastEndMillis = Long.MIN_VALUE;
  }

  /** The sample, in the order in which its calls started. */
  List<CallSample> calls() {
    return kept.stream().sorted(Comparator.comparingLong(call -> call.startMillis)).toList();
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
