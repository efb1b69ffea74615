package io.llmlatency.internal.floor;

/**
 * A call to learn from, with what the client's other calls say about it.
 *
 * @param slotWait how long it queued behind them, by {@link Slots}
 * @param inFlight how many of them were in flight beside it, on average
 * @param concurrency how many of those were running, and not waiting for a slot
 */
record Example(Sample call, double slotWait, double inFlight, double concurrency) {
  private static final double SHORTEST_MILLIS = 0.1;

  Size size() {
    return call.size();
  }

  boolean arrivedAtIdle() {
    return call.when().inFlight() == 0;
  }

  /** From getting a slot to the first output. */
  double untilOutput() {
    return Math.max(SHORTEST_MILLIS, call.untilOutput() - slotWait);
  }
}
