package io.llmlatency.guard;

/**
 * What a queue looks like at a moment. All but {@code waiting} count only one model's calls, and
 * leave out those that a later one has overtaken.
 *
 * @param waiting the calls that await their first token, without those that would wait anyway
 * @param lateWaiting the unanswered calls that are known to have been queued too long
 * @param lateAnswered the calls that were, and have since been answered or timed out
 * @param overdue the unanswered calls that have either been queued too long, or have more work than
 *     any recent call like them
 * @param longestQueueNanos the longest time that one of these is thought to have been queued
 */
record QueueState(
    int waiting, int lateWaiting, int lateAnswered, int overdue, long longestQueueNanos) {}
