package io.llmlatency.call;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A live view of a call that has not ended; see {@link ListenerContext#watchCalls}. Thread-safe.
 */
public interface CallInFlight {
  /** How far a call has got. */
  enum Stage {
    /** No output has come, and the caller is ready for it. */
    WAITING,
    /** No output has been read, but the caller is not reading, or its client has not sent yet. */
    HELD_UP,
    /** Output has come. */
    ANSWERED,
    /** The attempt ended without output. A retry may follow. */
    ENDED
  }

  /**
   * What is known of the request now. A wrapped call learns more from the HTTP request under it.
   */
  CallRequest request();

  /** How far the call has got. */
  Stage stage();

  /** From the sending of the request to the first output, or to now. */
  Duration waited();

  /** Whether an HTTP adapter, as opposed to a wrapper, started this. */
  boolean isHttp();

  /** For an HTTP request under a wrapper, what the wrapper was started with. */
  Optional<CallRequest> wrapper();

  /** Puts a guard's decision in the call's record. A diverted call stays so. */
  void note(GuardDecision decision);

  /** Has the call's record passed to {@code action}, once. Call this as the call starts. */
  void whenRecorded(Consumer<CallRecord> action);

  /** Runs {@code action} if the request turns out to be no LLM call, and so gets no record. */
  void whenDiscarded(Runnable action);
}
