package io.llmlatency.call;

/** Something about a call that limits what its figures say. */
public enum Flag {
  /** The server reported at least 250 ms of loading the model. */
  COLD_START(true),
  /** The whole answer arrived at once, as from a buffering proxy. */
  BURST(true),
  /** The model reasoned before its first token, or probably did. */
  HIDDEN_REASONING(true),
  /** The server did work besides inference, such as a search, a tool call or compaction. */
  SERVER_WORK(true),
  /** Output lay unread while the caller was busy, so arrival times are late. */
  SLOW_CONSUMER(true),
  /** The client phase holds earlier attempts and their back-off. */
  BACK_OFF(true),
  /** The call waited at least 10 ms for the HTTP client's dispatcher. */
  DISPATCHER_WAIT(true),
  /** The earlier attempts in the client phase were each recorded as a call too. */
  ATTEMPTS_RECORDED(false),
  /** A gateway said that it answered from its cache, so no model ran. */
  CACHED_ANSWER(false),
  /** The first output held several tokens. The time to make them is in decode, by the pace. */
  HELD_TOKENS(false),
  /** The streamed reasoning was only a summary. */
  SUMMARIZED_REASONING(false),
  /** Several choices were generated side by side. */
  MULTIPLE_CHOICES(false),
  /** The server gave no usable token count, so time per output token is time per chunk. */
  CHUNKS_AS_TOKENS(false),
  /** The scenario's prompts were declared alike, so the call is estimated even without a size. */
  PROMPTS_ALIKE(false),
  /** No round trip is known, so the network phase lacks it and the wait holds it. */
  NETWORK_PARTIAL(false),
  /** Some or all of the response could not be read, so figures that depend on it are absent. */
  UNREADABLE(false);

  private final boolean looksLikeSlowServer;

  Flag(boolean looksLikeSlowServer) {
    this.looksLikeSlowServer = looksLikeSlowServer;
  }

  /** Whether such a call looks like an overloaded server without being evidence of one. */
  public boolean looksLikeSlowServer() {
    return looksLikeSlowServer;
  }
}
