package io.llmlatency.alert;

/** What is behind an {@link Alert} or a {@link Change}. */
public enum Cause {
  /** More calls are refused for their rate, as with HTTP 429. */
  RATE_LIMITING,
  /** More calls fail in other ways. */
  FAILURES,
  /** The uncached part of the prompts is longer. */
  LONGER_PROMPTS,
  /** The answers are longer, reasoning included. */
  LONGER_ANSWERS,
  /** Earlier attempts and their back-off take longer. */
  RETRIES,
  /** Calls wait longer in the caller's process, as for a dispatcher. */
  CLIENT,
  /** The network is slower. */
  NETWORK,
  /** Calls wait longer at the server. */
  QUEUE,
  /** The wait is longer, and nothing measured says whether at the server or on the way to it. */
  QUEUE_OR_NETWORK,
  /** Prompts of the same length take longer. */
  PREFILL,
  /** Time at the server that cannot be split is longer. */
  SERVER,
  /** Answers of the same length take longer, and slowdown is unknown or too small to explain it. */
  DECODE,
  /** Answers of the same length take longer, mostly because the server is under load. */
  SLOWDOWN,
  /** Streams stay open for longer after their last output. */
  TAIL
}
