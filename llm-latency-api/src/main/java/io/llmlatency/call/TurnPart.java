package io.llmlatency.call;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A part of a turn's time. While requests overlap, the time goes to the one that ends last. */
public enum TurnPart {
  /** The application's own time before the first model call, as in a search. */
  BEFORE_FIRST_CALL(null),
  /** Requests for embeddings. */
  EMBEDDINGS(null),
  /** Requests to rerank. */
  RERANK(null),
  /** {@link Phase#CLIENT}, and the pause between a failed call and the next of its scenario. */
  CLIENT(Phase.CLIENT),
  /** {@link Phase#NETWORK}. */
  NETWORK(Phase.NETWORK),
  /** {@link Phase#QUEUE}. */
  QUEUE(Phase.QUEUE),
  /** {@link Phase#PREFILL}. */
  PREFILL(Phase.PREFILL),
  /** {@link Phase#SERVER}. */
  SERVER(Phase.SERVER),
  /** {@link Phase#DECODE}. */
  DECODE(Phase.DECODE),
  /** {@link Phase#TAIL}. */
  TAIL(Phase.TAIL),
  /** The application's own time between model calls, as in tools. */
  BETWEEN_CALLS(null),
  /** The application's own time after the last model call. */
  AFTER_LAST_CALL(null);

  private final @Nullable Phase phase;

  TurnPart(@Nullable Phase phase) {
    this.phase = phase;
  }

  /** The phase of the model calls that this is, if it is one. */
  public Optional<Phase> phase() {
    return Optional.ofNullable(phase);
  }
}
