package io.llmlatency.guard;

/**
 * What a queue looks like at a moment.
 *
 * @param waiting the calls that await their first token, without those that would wait anyway
 * @param longestNanos the longest wait beyond the floor that is under way
 * @param secondLongestNanos the next longest
 * @param lateFinishers how many calls in a row have just finished after too long a queue
 */
record QueueState(int waiting, long longestNanos, long secondLongestNanos, int lateFinishers) {}
