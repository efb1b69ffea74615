package io.llmlatency.cli.comparison;

import io.llmlatency.call.Figure;
import io.llmlatency.internal.statistics.Autocorrelation;
import java.util.List;
import java.util.Set;

/**
 * How far two short slices of traffic may differ just because each caught a busy queue at another
 * level. No scatter within them shows that: the level changes more slowly than they are long.
 */
final class QueueLevel {
  private static final Set<Figure> HOLD_THE_WAIT =
      Set.of(Figure.QUEUE, Figure.SERVER, Figure.TTFT, Figure.DURATION);

  /**
   * A slice that lasts as long as this many of its typical calls has seen the queue come and go.
   */
  private static final int SETTLING_CALLS = 40;

  /** Waits that are worth fewer independent values are drifting, as those of a queue do. */
  private static final int MIN_INDEPENDENT = 12;

  private QueueLevel() {}

  /** Returns the time by which a figure is in doubt: all of the longer wait, or none. */
  static double doubtMillis(Figure figure, int percentile, CallSample before, CallSample after) {
    if (!HOLD_THE_WAIT.contains(figure) || !isShortSlice(before) || !isShortSlice(after)) {
      return 0;
    }
    double[] first = before.values(QueueLevel::waitMillis);
    double[] second = after.values(QueueLevel::waitMillis);
    return Math.min(
                Autocorrelation.independentValues(first), Autocorrelation.independentValues(second))
            < MIN_INDEPENDENT
        ? Math.max(
            PercentileDifference.percentile(first, percentile),
            PercentileDifference.percentile(second, percentile))
        : 0;
  }

  private static boolean isShortSlice(CallSample sample) {
    List<SampledCall> calls = sample.calls();
    double spanMillis = (calls.get(calls.size() - 1).startMicros - calls.get(0).startMicros) / 1e3;
    return sample.rounds() == 0
        && spanMillis < SETTLING_CALLS * sample.median(call -> call.millis(Figure.DURATION));
  }

  /** The queue if it is known, and else all but decode: an estimate misses what all calls wait. */
  private static double waitMillis(SampledCall call) {
    double queue = call.millis(Figure.QUEUE);
    double decode = call.millis(Figure.DECODE);
    return call.estimated || Double.isNaN(queue)
        ? call.millis(Figure.DURATION) - (Double.isNaN(decode) ? 0 : decode)
        : queue;
  }
}
