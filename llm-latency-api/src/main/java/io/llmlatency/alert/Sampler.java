package io.llmlatency.alert;

import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.statistics.Reservoir;
import java.util.Comparator;
import java.util.List;

/** Keeps a uniform sample of some calls, and the same one in every replay. */
record Sampler(Reservoir<CallSample> kept) {
  /** This many calls fix a median to about 4%, even when a phase varies widely. */
  private static final int CAPACITY = 1_000;

  Sampler() {
    this(new Reservoir<>(CAPACITY));
  }

  Sampler copy() {
    return new Sampler(kept.copy());
  }

  void add(CallRecord call) {
    kept.add(() -> new CallSample(call));
  }

  /** The sample, in the order in which its calls started. */
  List<CallSample> calls() {
    return kept.stream().sorted(Comparator.comparingLong(call -> call.startMillis)).toList();
  }
}
