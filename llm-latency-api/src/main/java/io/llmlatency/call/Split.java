package io.llmlatency.call;

/** How the wait for the first token was divided into queue and prefill. */
public enum Split {
  /** By the server's own timings. One that reports only one of the two leaves a server phase. */
  REPORTED,
  /**
   * By the endpoint's floor: prefill is what an unqueued call takes, and queue is the excess. A
   * wait that may be either is left as a server phase.
   */
  ESTIMATED,
  /** Not at all: the call has a {@link Phase#SERVER} phase. */
  UNKNOWN
}
