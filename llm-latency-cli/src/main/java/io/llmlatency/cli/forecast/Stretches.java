package io.llmlatency.cli.forecast;

import io.llmlatency.call.CallRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * All the calls of a short log, or random stretches of a long one. A sample of single calls would
 * lose how they overlap. Not thread-safe.
 */
public final class Stretches {
  private static final int CALLS_IN_EACH = 2_500;
  private static final int MOST = 12;

  private final List<List<Call>> kept = new ArrayList<>();
  private final Random random = new Random(0);
  private long seen;
  private boolean keeps;
  private long beganAt;
  private long shortestMillis = Long.MAX_VALUE;

  /** Takes calls in the order of their ends. */
  public void add(CallRecord call) {
    if (seen % CALLS_IN_EACH == 0) {
      long now = call.request().startedAt().plus(call.duration()).toEpochMilli();
      shortestMillis = seen == 0 ? shortestMillis : Math.min(shortestMillis, now - beganAt);
      beganAt = now;
      long place = random.nextLong(seen / CALLS_IN_EACH + 1);
      keeps = place < MOST;
      if (keeps) {
        if (kept.size() == MOST) {
          kept.remove((int) place);
        }
        kept.add(new ArrayList<>());
      }
    }
    seen++;
    if (keeps) {
      kept.get(kept.size() - 1).add(Call.of(call));
    }
  }

  boolean isSample() {
    return seen > MOST * CALLS_IN_EACH;
  }

  /** The mean time between calls in the busiest stretch of the whole log, kept or not. */
  double millisPerCallAtPeak() {
    return (double) shortestMillis / CALLS_IN_EACH;
  }

  /** Returns the runs of calls in which none is missing. */
  List<List<Call>> unbroken() {
    return isSample() ? kept : List.of(kept.stream().flatMap(List::stream).toList());
  }
}
