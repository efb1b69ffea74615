package io.llmlatency.internal.floor;

/**
 * A call to learn from, without the load that it is known to have met.
 *
 * @param slotWait how long it queued, by its server's metrics or by {@link Slots}
 * @param inFlight how many calls were at the server beside it, on average
 * @param concurrency how many of those were running, and not waiting for a slot
 */
record Example(Sample call, double slotWait, double inFlight, double concurrency) {
  private static final double SHORTEST_MILLIS = 0.1;

  Size size() {
    return call.size();
  }

  boolean arrivedAtIdle() {
    return call.when().inFlight() == 0 && slotWait == 0;
  }

  /** From getting a slot to the first output. */
  double untilOutput() {
    return Math.max(SHORTEST_MILLIS, call.untilOutput() - slotWait);
  }

  double afterOutput() {
    return call.afterOutput() - call.clues().stalls();
  }

  double total() {
    return untilOutput() + afterOutput();
  }
}
