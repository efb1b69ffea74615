package io.llmlatency.guard;

import io.llmlatency.internal.text.Formats;
import java.time.Duration;

/**
 * The state of a queue that a call was kept out of.
 *
 * @param endpoint the server as {@code host:port} or, where none is known, {@code model NAME}
 * @param reason what made the guard keep calls away
 * @param waiting how many calls of this process await their first token there
 * @param expectedWait an estimate of the wait: the largest of the turns ahead times a call's usual
 *     time, the longest wait under way, and the time until the guard tries the primary again
 */
public record Queued(String endpoint, Reason reason, int waiting, Duration expectedWait) {
  /** Which threshold was passed. */
  public enum Reason {
    /** Too many calls were waiting. */
    LENGTH,
    /** Calls were waiting too long. */
    TIME
  }

  /** Returns the state as a sentence. */
  @Override
  public String toString() {
    return "Calls to %s are queued (%s waiting); expect a wait of about %s"
        .formatted(endpoint, waiting, Formats.time(expectedWait));
  }
}
