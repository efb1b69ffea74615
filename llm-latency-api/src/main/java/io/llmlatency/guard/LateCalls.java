package io.llmlatency.guard;

import java.time.Duration;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The answered calls that were queued too long, and that no later call has overtaken. Calls are
 * numbered in the order of their admission. Not thread-safe.
 *
 * <p>A queue delays every call behind it, while noise delays only some. So one answer on time
 * clears all the calls before it, however many of them were slow. This is CoDel's test, that even
 * the shortest recent wait is too long (Nichols and Jacobson, "Controlling Queue Delay", 2012).
 */
final class LateCalls {
  /** A late call older than this no longer counts. */
  private static final long RECENT_NANOS = Duration.ofSeconds(10).toNanos();

  private final NavigableSet<Long> numbers = new TreeSet<>();
  private long latestOnTime;
  private long latestQueueNanos;
  private long latestAt;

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

  int count(long now) {
    return now - latestAt <= RECENT_NANOS ? numbers.size() : 0;
  }

  long latestQueueNanos(long now) {
    return count(now) > 0 ? latestQueueNanos : 0;
  }
}
