package io.llmlatency.guard;

import java.time.Duration;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The calls of one model that were queued too long, and that no later call has overtaken. Calls are
 * numbered in the order of their admission. Not thread-safe.
 *
 * <p>A queue delays every call behind it, while noise delays only some. So one answer on time
 * clears all the calls before it, however many of them were slow. This is CoDel's test, that even
 * the shortest recent wait is too long (Nichols and Jacobson, "Controlling Queue Delay", 2012).
 */
final class LateCalls {
  /** A late call older than this no longer counts. */
  private static final long RECENT_NANOS = Duration.ofSeconds(10).toNanos();

  private final Thresholds thresholds;
  private final NavigableSet<Long> numbers = new TreeSet<>();
  private long latestOnTime;
  private long latestQueueNanos;
  private long latestAt;

  // The unanswered calls, as of the latest scan.
  private int lateWaiting;
  private int overdue;
  private long longestWaitingNanos;

  LateCalls(Thresholds thresholds) {
    this.thresholds = thresholds;
  }

  void onTime(long number) {
    latestOnTime = Math.max(latestOnTime, number);
    numbers.headSet(number, /* inclusive= */ true).clear();
  }

  void late(long number, long queueNanos, long now) {
    if (!isOvertaken(number)) {
      numbers.add(number);
      if (numbers.size() > Thresholds.LATE_CALLS) {
        numbers.pollFirst();
      }
      latestQueueNanos = queueNanos;
      latestAt = now;
    }
  }

  boolean isOvertaken(long number) {
    return number <= latestOnTime;
  }

  /** Counts an unanswered call, whose queue so far is known or else only suspected. */
  void unanswered(long number, long queueNanos, boolean known) {
    if (!isOvertaken(number)) {
      longestWaitingNanos = Math.max(longestWaitingNanos, queueNanos);
      if (thresholds.isLongWait(queueNanos)) {
        lateWaiting += known ? 1 : 0;
        overdue += known ? 0 : 1;
      }
    }
  }

  void forgetUnanswered() {
    lateWaiting = 0;
    overdue = 0;
    longestWaitingNanos = 0;
  }

  QueueState state(int waiting, long now) {
    int ended = now - latestAt <= RECENT_NANOS ? numbers.size() : 0;
    long longest = Math.max(longestWaitingNanos, ended > 0 ? latestQueueNanos : 0);
    return new QueueState(waiting, lateWaiting, ended, overdue, longest);
  }
}
