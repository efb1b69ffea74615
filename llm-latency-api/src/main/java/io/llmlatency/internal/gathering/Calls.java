package io.llmlatency.internal.gathering;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Outcome;
import java.time.Duration;
import java.util.Optional;

/** What every rule must read from a call in the same way. */
public final class Calls {
  /** English text in JSON, near enough to choose between bands that differ severalfold. */
  private static final int BYTES_PER_TOKEN = 4;

  private Calls() {}

  /** The call's place in log time. */
  public static long endMillis(CallRecord call) {
    return call.request().startedAt().toEpochMilli() + call.duration().toMillis();
  }

  /** The prompt's length: as the server counted it, as the caller declared it, or by its bytes. */
  public static Optional<Long> promptTokens(Evidence call) {
    return call.reply()
        .usage()
        .inputTokens()
        .or(call.request()::promptTokens)
        .or(() -> call.request().bytes().map(bytes -> bytes / BYTES_PER_TOKEN));
  }

  /**
   * Returns a figure, unless the call ended before it was complete. A quick refusal would flatter
   * the duration, but a stream that broke off still had its wait for the first token.
   */
  public static Optional<Duration> completed(Figure figure, CallRecord call) {
    if (call.outcome() == Outcome.OK) {
      return figure.in(call);
    }
    return switch (figure) {
      case CLIENT, NETWORK, QUEUE, PREFILL, SERVER, TTFT, FIRST_ANSWER, TENTH_TOKEN, TPOT ->
          call.timeline().firstToken().isPresent() ? figure.in(call) : Optional.empty();
      case DECODE, TAIL, DURATION -> Optional.empty();
    };
  }
}
