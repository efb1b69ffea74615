package io.llmlatency.guard;

import java.util.Optional;

/** The longest of a scenario's recent waits for output, without their queue. Not thread-safe. */
final class LongestWait {
  /** The first calls to end are the shortest ones. */
  private static final int MIN_CALLS = 20;

  /** Halves a wait's weight in 35 calls. */
  private static final double DECAY = 0.98;

  private long calls;
  private long longestNanos;

  void add(long nanos) {
    calls++;
    longestNanos = Math.max(nanos, (long) (longestNanos * DECAY));
  }

  Optional<Long> nanos() {
    return calls >= MIN_CALLS ? Optional.of(longestNanos) : Optional.empty();
  }
}
