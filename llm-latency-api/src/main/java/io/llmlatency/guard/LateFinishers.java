package io.llmlatency.guard;

/**
 * The latest finished calls, if each was queued too long. They are all that shows a queue when
 * calls are not streamed, or are made one at a time. Not thread-safe.
 */
final class LateFinishers {
  private final long maxQueueNanos;
  private final long recentNanos;
  private long firstCounted;
  private int inARow;
  private long latestQueueNanos;
  private long latestAt;

  LateFinishers(long maxQueueNanos, long recentNanos) {
    this.maxQueueNanos = maxQueueNanos;
    this.recentNanos = recentNanos;
  }

  void add(long number, long queueNanos, long leftQueueAt) {
    if (number >= firstCounted) {
      inARow = queueNanos > maxQueueNanos ? inARow + 1 : 0;
      latestQueueNanos = queueNanos;
      latestAt = leftQueueAt;
    }
  }

  /** Ignores the calls that were admitted before this one, whose queue has drained. */
  void forgetBefore(long number) {
    firstCounted = number;
    inARow = 0;
  }

  int count(long now) {
    return now - latestAt <= recentNanos ? inARow : 0;
  }

  long latestQueueNanos(long now) {
    return count(now) > 0 ? latestQueueNanos : 0;
  }
}
