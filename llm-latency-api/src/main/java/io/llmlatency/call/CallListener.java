package io.llmlatency.call;

/**
 * Is told of every call. A lambda receives each finished call; a tracer also overrides {@link
 * #onStart}.
 *
 * <p>Methods run on the caller's or the HTTP client's threads, many at once, and must not block.
 * What they throw is logged once and never reaches the caller. A listener that is {@link
 * AutoCloseable} is closed with the {@code LlmLatency} that it was added to.
 */
@FunctionalInterface
public interface CallListener {

  /** Receives a finished call, exactly once, unless {@link #onStart} has sent it elsewhere. */
  void onCall(CallRecord call);

  /** Receives a finished {@link Turn}, once, after all its calls. */
  default void onTurn(TurnRecord turn) {}

  /** Receives the context of its {@code LlmLatency}, as that is built and before any call. */
  default void attach(ListenerContext context) {}

  /**
   * Is told that a call has started, and returns the observer of the rest of it.
   *
   * <p>The request is what is known so far: a wrapped SDK call has no endpoint yet, and a request
   * body that can be read only once has not yet shown its model. A call that is replayed from a log
   * has no start, and goes straight to {@link #onCall}.
   */
  default CallObserver onStart(CallRequest request) {
    return this::onCall;
  }

  /**
   * Returns a listener that will treat calls as if they started on the current thread.
   *
   * <p>This runs on the caller's thread, whereas {@link #onStart} may run later on a dispatcher's.
   * A tracer captures the parent span here.
   */
  default CallListener bindToCaller() {
    return this;
  }
}
