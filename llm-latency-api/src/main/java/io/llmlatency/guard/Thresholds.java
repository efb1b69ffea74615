package io.llmlatency.guard;

import org.jspecify.annotations.Nullable;

/**
 * A guard's settings. Times are in nanoseconds, and a threshold that is off is the largest value.
 *
 * @param holdNanos the least time for which calls are kept away
 */
record Thresholds(int maxWaiting, long maxQueueNanos, long holdNanos) {
  /** At low rates, two slow calls in a row happen by chance on a noisy hosted API. */
  static final int LATE_CALLS = 3;

  /** Fewer overdue calls may well be long answers. */
  private static final int OVERDUE_CALLS = 10;

  Queued.@Nullable Reason exceededBy(QueueState state) {
    if (state.waiting() >= maxWaiting) {
      return Queued.Reason.LENGTH;
    }
    int late = state.lateWaiting() + state.lateAnswered();
    return late >= LATE_CALLS || late + state.overdue() >= OVERDUE_CALLS
        ? Queued.Reason.TIME
        : null;
  }

  /** Calls come back only at half the thresholds, so that the guard does not flap. */
  boolean allowRecovery(QueueState state) {
    return state.waiting() <= maxWaiting / 2 && state.lateWaiting() <= LATE_CALLS / 2;
  }

  boolean isLongWait(long queueNanos) {
    return queueNanos > maxQueueNanos;
  }

  boolean isShortWait(long queueNanos) {
    return queueNanos <= maxQueueNanos / 2;
  }
}
