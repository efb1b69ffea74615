package io.llmlatency.trace;

import io.llmlatency.call.CallRecord;
import java.util.List;

/**
 * What {@link Traces} has found.
 *
 * @param turns those of two calls or more, the longest first. One may still be going on
 * @param slowCalls the slowest call of up to three traces, the slowest first
 * @param partial whether there was no room for all the calls, so that earlier turns are missing
 */
public record TraceSnapshot(List<Turn> turns, List<CallRecord> slowCalls, boolean partial) {
  /** Copies the lists. */
  public TraceSnapshot {
    turns = List.copyOf(turns);
    slowCalls = List.copyOf(slowCalls);
  }
}
