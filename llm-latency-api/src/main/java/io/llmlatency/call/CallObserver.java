package io.llmlatency.call;

import java.util.Map;
import java.util.Optional;

/** One listener's view of one call, under the same rules as {@link CallListener}. */
@FunctionalInterface
public interface CallObserver {

  /**
   * Receives the finished call, exactly once unless it is discarded, on the thread that ended it.
   */
  void onEnd(CallRecord call);

  /**
   * Is told, in place of {@link #onEnd}, that this was no LLM call. That shows only after the start
   * if the request's body can be read only as it is sent.
   */
  default void onDiscard() {}

  /** Returns headers for each HTTP attempt. They are left out if the request has any of them. */
  default Map<String, String> requestHeaders() {
    return Map.of();
  }

  /** Returns the id of the trace that this call is a part of, for its record. */
  default Optional<String> traceId() {
    return Optional.empty();
  }

  /** Returns whether the sampler kept the trace that {@link #traceId} names. */
  default boolean traceSampled() {
    return true;
  }

  /**
   * Makes this call the current thread's context, until closed: while the request is made, and
   * while the observers are told of its end.
   */
  default AutoCloseable makeCurrent() {
    return () -> {};
  }
}
