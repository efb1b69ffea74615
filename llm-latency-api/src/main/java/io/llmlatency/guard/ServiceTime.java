package io.llmlatency.guard;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import java.time.Duration;

/** How many calls an endpoint is answering, and how long one holds its slot. Not thread-safe. */
final class ServiceTime {
  private static final double WEIGHT_OF_LATEST = 0.2;

  private int serving;
  private double meanNanos;

  void started() {
    serving++;
  }

  void finished(CallRecord call) {
    serving--;
    if (call.outcome() == Outcome.OK && Figure.DECODE.in(call).isPresent()) {
      long held = call.serverTime().minus(call.phase(Phase.QUEUE).orElse(Duration.ZERO)).toNanos();
      meanNanos = meanNanos == 0 ? held : meanNanos + WEIGHT_OF_LATEST * (held - meanNanos);
    }
  }

  int serving() {
    return serving;
  }

  /** Estimates the wait behind so many calls. With none under way, they are taken as one turn. */
  long nanosToServe(int ahead) {
    double turns = serving == 0 ? Math.min(ahead, 1) : (ahead + 1.0) / serving;
    return (long) (turns * meanNanos);
  }
}
