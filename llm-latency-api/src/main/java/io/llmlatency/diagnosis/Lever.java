package io.llmlatency.diagnosis;

import io.llmlatency.call.Phase;

/** A change that shortens a call, and what its saving assumes. */
public enum Lever {
  /** Removes the client phase. */
  CLIENT_WAIT(Phase.CLIENT, "no wait in the client's dispatcher or for retries"),
  /** Removes DNS, connect and TLS. */
  CONNECTION_REUSE(Phase.NETWORK, "reusing connections"),
  /** Halves the round trips, as far as they are distance. */
  NEARER_REGION(Phase.NETWORK, "a region half as far away"),
  /** Removes the loading of the model from a cold start's queue. */
  KEEP_MODEL_LOADED(Phase.QUEUE, "keeping the model loaded"),
  /** Removes the load: the rest of the queue, and slowdown. */
  CAPACITY(Phase.QUEUE, "more capacity or a fallback, enough to remove the load,"),
  /** Halves the prompt. Fixed overhead stays. */
  SHORTER_PROMPTS(Phase.PREFILL, "prompts half as long, by trimming or retrieval,"),
  /** Shortens prefill as if 80% of each prompt were cached. Fixed overhead stays. */
  PREFIX_CACHE(Phase.PREFILL, "a prefix cache that holds 80% of each prompt"),
  /** Halves the answer. Reasoning stays. */
  SHORTER_ANSWERS(Phase.DECODE, "answers half as long"),
  /** Halves the reasoning tokens. */
  LESS_REASONING(Phase.DECODE, "half as much reasoning"),
  /**
   * Decodes at the pace of the {@linkplain Diagnoser.Builder#alternative alternative}, or double.
   */
  FASTER_MODEL(Phase.DECODE, "a model twice as fast");

  private final Phase phase;
  private final String change;

  Lever(Phase phase, String change) {
    this.phase = phase;
    this.change = change;
  }

  /** The phase that this shortens. Capacity also takes slowdown out of prefill and decode. */
  public Phase phase() {
    return phase;
  }

  String change() {
    return change;
  }
}
