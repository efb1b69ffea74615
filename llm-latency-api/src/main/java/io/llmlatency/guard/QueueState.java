package io.llmlatency.guard;

/**
 * What a queue looks like at a moment. All but {@code waiting} leave out the calls that a later one
 * has overtaken.
 *
 * @param waiting the calls that await their first token, without those that would wait anyway
 * @param lateWaiting the unanswered calls that are known to have been queued too long
 * @param lateAnswered the answered calls that were
 * @param overdue the unanswered calls that have either been queued too long, or have more work than
 *     any recent call like them
 * @param longestQueueNanos the longest time that one of these is thought to have been queued
 */
record QueueState(
    int waiting, int lateWaiting, int lateAnswered, int overdue, long longestQueueNanos) {
  static final QueueState EMPTY = new QueueState(0, 0, 0, 0, 0);

  QueueState withOneMoreWaiting() {
    return new QueueState(waiting + 1, lateWaiting, lateAnswered, overdue, longestQueueNanos);
  }
}
