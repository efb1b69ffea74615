package io.llmlatency.cli.workload;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** When a step ends: after a number of calls or a time, whichever comes first. */
public record StepLength(int maxCalls, @Nullable Duration duration) {
  /** The most calls in any step. */
  public static final int MAX_CALLS = 10_000_000;

  /** Returns the length of a step that takes as long as its calls do. */
  public static StepLength of(int calls) {
    return new StepLength(calls, null);
  }

  /** Returns the most calls that a step makes, of those that are available. */
  int calls(Load load, int available) {
    int calls = Math.min(maxCalls, available);
    if (duration == null || !(load instanceof Load.Open open)) {
      return calls;
    }
    return (int)
        Math.min(calls, Math.max(1, Math.round(open.perSecond() * duration.toMillis() / 1e3)));
  }
}
