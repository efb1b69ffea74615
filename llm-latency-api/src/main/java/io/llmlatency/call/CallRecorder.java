package io.llmlatency.call;

import java.util.concurrent.CompletionStage;

/**
 * A running call, for APIs that deliver tokens to callbacks. Each {@link #token} is one chunk.
 *
 * <p>Any thread may use it. The first of {@link #end}, {@link #fail} and {@link #close} ends the
 * call, and what follows is ignored. A recorder that is dropped before then is abandoned.
 *
 * <p>An instrumented HTTP request joins this call if it is made in {@link #makeCurrent}'s scope or
 * carries the {@link #handle}. Its evidence then replaces the recorder's, and failed attempts and
 * their back-off become the client phase.
 */
public interface CallRecorder extends TokenSink, AutoCloseable {

  /** Notes that the answer is in a form that the caller cannot count the tokens of. */
  void unreadable();

  /** Ends the call as a success. */
  void end();

  /**
   * Ends the call as an error or, if the exception or a cause says so, a timeout or cancellation.
   */
  void fail(Throwable failure);

  /** Ends the call, or fails it, when an asynchronous SDK call does. Returns the same stage. */
  default <S extends CompletionStage<?>> S endWith(S stage) {
    CompletionStage<?> unused =
        stage.whenComplete(
            (result, failure) -> {
              if (failure == null) {
                end();
              } else {
                fail(failure);
              }
            });
    return stage;
  }

  /** Ends the call as cancelled, unless it has ended. */
  @Override
  void close();

  /** Makes this the current thread's call, and its span the current span. */
  CallScope makeCurrent();

  /** Returns the value of {@code LlmLatency.CALL_HEADER} that joins a request from any thread. */
  String handle();
}
