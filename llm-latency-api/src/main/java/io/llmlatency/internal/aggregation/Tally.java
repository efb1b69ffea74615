package io.llmlatency.internal.aggregation;

import io.llmlatency.call.CallRecord;

/** Sums over calls, which can be merged in any order. Not thread-safe. */
public interface Tally<T extends Tally<T>> {
  void add(CallRecord call);

  void addAll(T other);

  /** About how much of the heap this holds, if it is to count towards a {@link KeyedWindow}'s. */
  default long bytes() {
    return 0;
  }
}
