package io.llmlatency.internal.aggregation;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import java.time.Duration;
import java.util.Optional;

/** What every rule must read from a call in the same way. */
public final class Calls {
  private Calls() {}

  /** When the call ended, which decides its window. */
  public static long endMillis(CallRecord call) {
    return call.request().startedAt().toEpochMilli() + call.duration().toMillis();
  }

  /** Whether a call is a retry whose earlier attempts were recorded as calls of their own. */
  public static boolean isSeparateRetry(CallRecord call) {
    return call.flags().contains(Flag.ATTEMPTS_RECORDED)
        || (call.request().attempt() > 1 && !call.flags().contains(Flag.BACK_OFF));
  }

  /**
   * Returns a figure, unless the call ended before it was complete. A quick refusal would make the
   * duration look short, but a stream that broke off still had its wait for the first token.
   */
  public static Optional<Duration> completed(Figure figure, CallRecord call) {
    if (call.outcome() == Outcome.OK) {
      return figure.in(call);
    }
    return switch (figure) {
      case CLIENT, NETWORK, QUEUE, PREFILL, SERVER, TTFT, FIRST_ANSWER, TENTH_TOKEN, TPOT ->
          call.timeline().firstToken().isPresent() ? figure.in(call) : Optional.empty();
      case DECODE, TAIL, SLOWDOWN, DURATION -> Optional.empty();
    };
  }
}
