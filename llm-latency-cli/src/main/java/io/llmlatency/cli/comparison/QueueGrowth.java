package io.llmlatency.cli.comparison;

import io.llmlatency.call.Figure;
import java.util.stream.IntStream;

/**
 * Tells whether an open loop outran its server. Each call then takes longer than the one before, so
 * the figures show only how long the step happened to be.
 */
final class QueueGrowth {
  private static final int QUARTERS = 4;
  private static final int MIN_CALLS = 2 * QUARTERS;

  /** A call's time must rise by this share of the time that passes: an overload of 10%. */
  private static final double MIN_SLOPE = 0.1;

  /** And it must have risen by more than the lengths of answers vary. */
  private static final double MIN_RISE = 1.5;

  private QueueGrowth() {}

  /** Whether the queue was still growing at the end of at least half of a step's rounds. */
  static boolean isUnsustainable(CallSample step) {
    long growing =
        IntStream.range(0, step.rounds()).filter(i -> grows(step.part(i, step.rounds()))).count();
    return 2 * growing >= step.rounds();
  }

  private static boolean grows(CallSample round) {
    if (round.calls().size() < MIN_CALLS) {
      return false;
    }
    double[] startMillis = new double[QUARTERS];
    double[] durations = new double[QUARTERS];
    for (int i = 0; i < QUARTERS; i++) {
      CallSample quarter = round.part(i, QUARTERS);
      startMillis[i] = quarter.median(call -> call.startMicros / 1e3);
      durations[i] = quarter.median(call -> call.millis(Figure.DURATION));
      if (i > 0 && durations[i] <= durations[i - 1]) {
        return false;
      }
    }
    // The first quarter is left out of the slope, since any queue grows at first.
    return durations[3] - durations[1] >= MIN_SLOPE * (startMillis[3] - startMillis[1])
        && durations[3] >= MIN_RISE * durations[0];
  }
}
