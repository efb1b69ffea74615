package io.llmlatency.cli.workload;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What bounds each step. It ends after a number of calls or a time, whichever comes first.
 *
 * @param calls the most calls
 * @param duration how long calls are started for, if that is limited
 * @param inFlight the most calls that an open loop runs at once
 */
public record Limits(int calls, @Nullable Duration duration, int inFlight) {
  /** The most calls in any step. */
  public static final int MAX_CALLS = 10_000_000;

  /** Each running call holds a thread. */
  public static final int DEFAULT_IN_FLIGHT = 1_000;

  /** Returns the limits of a step that takes as long as its calls do. */
  public static Limits of(int calls) {
    return new Limits(calls, null, DEFAULT_IN_FLIGHT);
  }

  /** Returns how many calls a step makes at most. */
  int callsAt(Load load) {
    return duration == null || !load.isOpen()
        ? calls
        : (int) Math.min(calls, Math.max(1, Math.round(load.level() * duration.toMillis() / 1e3)));
  }
}
