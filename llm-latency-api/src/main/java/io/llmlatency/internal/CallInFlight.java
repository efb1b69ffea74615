package io.llmlatency.internal;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** A live view of a call that has not ended, for a guard. Thread-safe. */
public interface CallInFlight {

  /**
   * What is known of the request now. A wrapped call learns more from the HTTP request under it.
   */
  CallRequest request();

  /** Whether any output has come. */
  boolean hasOutput();

  /**
   * Whether the call is waiting for the server's first output. It is not while the client has yet
   * to send it, while the caller is not reading, or between attempts.
   */
  boolean isWaiting();

  /** From the sending of the request to the first output, or to now. */
  Duration waited();

  /** Whether an HTTP adapter, as opposed to a wrapper, started this. */
  boolean isHttp();

  /** For an HTTP request under a wrapper, what the wrapper was started with. */
  Optional<CallRequest> wrapper();

  /**
   * Puts a guard's decision in the call's record. Once it is {@code DIVERTED}, it is not replaced.
   */
  void note(GuardDecision decision);

  /**
   * Runs {@code action} once, with the call's record, or with none if the request turns out to be
   * no LLM call. Call this as the call starts.
   */
  void whenEnded(Consumer<Optional<CallRecord>> action);

  /** Every {@code LlmLatency}'s context is one of these. */
  interface Source {
    /**
     * Shows {@code watcher} each wrapped call and each HTTP attempt that starts from now on, on the
     * thread that starts it. The watcher must not block.
     */
    void watchCalls(Consumer<CallInFlight> watcher);
  }
}
