package io.llmlatency.internal.floor;

import io.llmlatency.call.ServerLoad;
import org.jspecify.annotations.Nullable;

/**
 * A call's time to its first output, as its server's metrics divide it. It needs no floor, so it
 * also finds a queue that never empties. Times are in milliseconds.
 *
 * <p>The call is given the server's present time for each of its tokens. The rest is queue, as far
 * as the server had one: a call that waits for half of its time adds a half to the mean length.
 *
 * @param queue how long it waited
 * @param unseenDecode the decoding in that time; what is left is prefill
 */
record ServerQueue(double queue, double unseenDecode) {
  /** A queue may be this many times the mean of the calls that ended lately. */
  private static final double MOST_TIMES_THE_MEAN = 3;

  /** Readings a second apart may miss some of a call's own wait. */
  private static final double POLLING_ERROR = 1.5;

  /** Returns nothing without metrics, or if they show too little to divide this call. */
  static @Nullable ServerQueue of(Sample call) {
    ServerLoad load = call.clues().server();
    if (load == null || load.waiting().isEmpty() || call.clues().isReported()) {
      return null;
    }
    Size size = call.size();
    double duration = call.when().end() - call.when().start();
    double most = POLLING_ERROR * load.waiting().get() * duration;
    double step = call.pace() > 0 ? call.pace() : stepOf(load, duration);
    if (Double.isNaN(step)) {
      double mean = load.queueMillis().orElse(Double.NaN);
      double queue = Math.min(most, mean);
      return queue < call.untilOutput() ? new ServerQueue(queue, Double.NaN) : null;
    }
    double perToken =
        load.millisPerPromptToken().orElse(Idleness.MOST_STEPS_PER_PROMPT_TOKEN * step);
    double prefill = step + perToken * size.uncached();
    double decode = Math.min(step * size.unseen(), call.untilOutput());
    most = Math.min(most, MOST_TIMES_THE_MEAN * load.queueMillis().orElse(most));
    double queue = Math.max(0, Math.min(most, call.untilOutput() - prefill - decode));
    return new ServerQueue(
        queue,
        size.unseen() == 0
            ? 0
            : Math.max(0, size.seen() == 0 ? call.untilOutput() - queue - prefill : decode));
  }

  private static double stepOf(ServerLoad load, double duration) {
    double step = load.running().orElse(Double.NaN) * duration / load.outputTokens().orElse(0L);
    return load.millisPerOutputToken()
        .orElse(step > 0 && Double.isFinite(step) ? step : Double.NaN);
  }
}
