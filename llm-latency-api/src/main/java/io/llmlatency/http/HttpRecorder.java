package io.llmlatency.http;

import io.llmlatency.call.CallRequest;
import java.util.Optional;

/** Where an adapter reports the requests of its client. Thread-safe, and never throws. */
public interface HttpRecorder {

  /** Reads the ticker that times calls, for what an adapter times outside of any exchange. */
  long nanoTime();

  /**
   * Captures the time and the caller's context, for a request that another thread will send. The
   * request counts as waiting in the client until it is dispatched, started or cancelled.
   */
  CallOrigin captureOrigin();

  /** Returns what a request asks for, or nothing if it is no LLM call. Nothing is recorded. */
  Optional<CallRequest> describe(OutgoingRequest request);

  /** Starts measuring one attempt, or returns nothing if the request is no LLM call. */
  Optional<HttpExchange> start(OutgoingRequest request, CallOrigin origin);

  /**
   * Records an LLM call that was cancelled before its first attempt, in place of {@link #start}.
   * All its time is the client's.
   */
  void cancelledBeforeStart(OutgoingRequest request, CallOrigin origin);
}
