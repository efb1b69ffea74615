package io.llmlatency.guard;

import org.jspecify.annotations.Nullable;

/**
 * A guard's settings. Times are in nanoseconds, and a threshold that is off is the largest value.
 *
 * @param holdNanos the least time for which calls are kept away
 */
record Thresholds(int maxWaiting, long maxQueueNanos, long holdNanos) {
  /** One late call is a straggler, or noise. */
  private static final int LATE_CALLS_IN_A_QUEUE = 2;

  Queued.@Nullable Reason exceededBy(QueueState state) {
    if (state.waiting() >= maxWaiting) {
      return Queued.Reason.LENGTH;
    }
    boolean late =
        state.secondLongestNanos() > maxQueueNanos
            || state.lateFinishers() >= LATE_CALLS_IN_A_QUEUE;
    return late ? Queued.Reason.TIME : null;
  }

  /** Calls come back only at half the thresholds, so that the guard does not flap. */
  boolean allowRecovery(QueueState state) {
    return state.waiting() <= maxWaiting / 2 && isShortWait(state.secondLongestNanos());
  }

  boolean isShortWait(long queueNanos) {
    return queueNanos <= maxQueueNanos / 2;
  }
}
