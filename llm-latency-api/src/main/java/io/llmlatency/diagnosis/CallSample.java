package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * An even sample of calls, which is judged only when it is asked for. A call is kept if a hash of
 * its times is low enough, so samples can be merged, and the order of calls has no effect.
 */
final class CallSample {
  private static final int MERGED_FACTOR = 8;

  private final List<SampledCall> calls = new ArrayList<>();
  private final int capacity;
  private double keptShare = 1;

  CallSample(int capacity) {
    this.capacity = capacity;
  }

  void add(CallRecord call, @Nullable Alternative alternative) {
    long seed = 1_000_003L * call.request().startedAt().hashCode() + call.duration().toNanos();
    double hash = new SplittableRandom(seed).nextDouble();
    if (hash < keptShare) {
      calls.add(new SampledCall(call, hash, alternative));
      thinTo(capacity);
    }
  }

  void addAll(CallSample other) {
    keptShare = Math.min(keptShare, other.keptShare);
    calls.addAll(other.calls);
    calls.removeIf(call -> call.hash >= keptShare);
    thinTo(MERGED_FACTOR * capacity);
  }

  List<SampledCall> quickestFirst() {
    return calls.stream()
        .sorted(
            Comparator.<SampledCall>comparingDouble(call -> call.duration)
                .thenComparingDouble(call -> call.hash))
        .toList();
  }

  long bytes() {
    return calls.size() * 800L;
  }

  private void thinTo(int most) {
    while (calls.size() > most) {
      keptShare *= 0.75;
      calls.removeIf(call -> call.hash >= keptShare);
    }
  }
}
