package io.llmlatency.alert;

import io.llmlatency.call.CallRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Keeps a uniform sample of some calls in a reservoir, and the same one in every replay. */
final class Sampler {
  /** This many calls fix a median to about 4%, even when a phase varies widely. */
  private static final int CAPACITY = 1_000;

  private final List<CallSample> kept = new ArrayList<>();
  private long seen;

  Sampler copy() {
    Sampler copy = new Sampler();
    copy.kept.addAll(kept);
    copy.seen = seen;
    return copy;
  }

  void add(CallRecord call) {
    if (++seen <= CAPACITY) {
      kept.add(new CallSample(call));
      return;
    }
    long place = new SplittableRandom(seen).nextLong(seen);
    if (place < CAPACITY) {
      kept.set((int) place, new CallSample(call));
    }
  }

  /** The sample, in the order in which its calls started. */
  List<CallSample> calls() {
    return kept.stream().sorted(Comparator.comparingLong(call -> call.startMillis)).toList();
  }
}
