package io.llmlatency.alert;

import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.aggregation.Calls;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Keeps a uniform sample of some calls, and the same one in every replay. */
final class Sampler {
  /** From 500 to 1,000 calls fix a median to about 4%, even when a phase varies widely. */
  private static final int CAPACITY = 1_000;

  private final SplittableRandom random = new SplittableRandom(1);
  private final List<CallSample> kept = new ArrayList<>();
  private double rate = 1;
  private long lastEndMillis = Long.MIN_VALUE;

  void add(CallRecord call) {
    lastEndMillis = Math.max(lastEndMillis, Calls.endMillis(call));
    if (rate == 1 || random.nextDouble() < rate) {
      kept.add(new CallSample(call));
      thinTo(rate);
    }
  }

  void addAll(Sampler other) {
    lastEndMillis = Math.max(lastEndMillis, other.lastEndMillis);
    thinTo(other.rate);
    for (CallSample call : other.kept) {
      if (rate == other.rate || random.nextDouble() < rate / other.rate) {
        kept.add(call);
      }
    }
    thinTo(rate);
  }

  void clear() {
    kept.clear();
    rate = 1;
    lastEndMillis = Long.MIN_VALUE;
  }

  /** The sample, in the order in which its calls started. */
  List<CallSample> calls() {
    return kept.stream().sorted(Comparator.comparingLong(call -> call.startMillis)).toList();
  }

  long lastEndMillis() {
    return lastEndMillis;
  }

  private void thinTo(double maxRate) {
    while (rate > maxRate || kept.size() > CAPACITY) {
      kept.removeIf(unused -> random.nextBoolean());
      rate /= 2;
    }
  }
}
