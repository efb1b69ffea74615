package io.llmlatency.trace;

import io.llmlatency.call.CallRecord;
import java.util.List;
import java.util.Optional;

/**
 * What {@link Traces} has found.
 *
 * @param turns all the whole turns or, if there are none, those that were grouped by an id
 * @param byName the turns of each name, the most frequent first, and any that were grouped
 * @param slowCalls the slowest call of up to three traces, the slowest first
 * @param partial whether there was no room for all the turns, so that earlier ones are missing
 */
public record TraceSnapshot(
    Optional<TurnSummary> turns,
    List<TurnSummary> byName,
    List<CallRecord> slowCalls,
    boolean partial) {
  /** Copies the lists. */
  public TraceSnapshot {
    byName = List.copyOf(byName);
    slowCalls = List.copyOf(slowCalls);
  }
}
