package io.llmlatency.call;

/** A part of a call's time. Phases lie end to end in this order and add up to the duration. */
public enum Phase {
  /** Waiting in the caller's process: a dispatcher, earlier attempts and their back-off. */
  CLIENT,
  /** DNS, connect, TLS and upload, plus one round trip. */
  NETWORK,
  /** Waiting at the server, loading the model included. */
  QUEUE,
  /** Processing the prompt. */
  PREFILL,
  /** Any other time at the server; see {@link CallRecord#unsplitReason}. */
  SERVER,
  /** Generating the answer, including tokens that were made before the first one arrived. */
  DECODE,
  /** From the last output to the end of a finished answer, if that is 100 ms or more. */
  TAIL
}
