package io.llmlatency.call;

/** Why a call has a {@link Phase#SERVER} phase. */
public enum UnsplitReason {
  /**
   * The answer was not streamed, and it has no token counts or its model has no floor with a pace.
   */
  NOT_STREAMED,
  /** No token came. */
  NO_OUTPUT,
  /** The caller read late, so the time of the first token is uncertain. */
  SLOW_CONSUMER,
  /** The answer came in one burst. */
  BURST,
  /** The wait includes reasoning that was not streamed, and nothing shows how long it took. */
  HIDDEN_REASONING,
  /** The first output held several tokens, and nothing shows how long they took. */
  HELD_TOKENS,
  /** The server did work besides inference, such as a search, a tool call or compaction. */
  SERVER_WORK,
  /** A gateway answered from its cache. */
  CACHED_ANSWER,
  /** The server reported its queue, and this time is in none of its figures. */
  UNREPORTED,
  /** The response could not be read. */
  UNREADABLE,
  /** Neither the prompt's tokens nor the request's bytes are known. */
  UNKNOWN_PROMPT_SIZE,
  /** No answer was streamed and all had about one length, so the time per token is unknown. */
  ANSWERS_ALIKE,
  /**
   * Even the fastest calls waited this long, whatever their prompt's size, and nothing shows that
   * the server was idle then. It is fixed overhead, prefill, or a queue that never empties.
   */
  QUEUE_OR_PREFILL,
  /** The prompt is far longer than any that the floor was learned from. */
  BEYOND_FLOOR,
  /** The server reported no timings, and no floor is known for this endpoint and model. */
  NO_FLOOR
}
