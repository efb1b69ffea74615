package io.llmlatency.http;

import io.llmlatency.call.CallScope;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Flow;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of an LLM call, as an adapter reports it. Each method takes its own timestamp and
 * never throws.
 *
 * <p>The first of a terminal event, {@link #bodyEnded}, {@link #failed} and {@link #closed} ends
 * the exchange; these three may come from any thread, any number of times. The response must be
 * reported by one thread at a time. An exchange that becomes unreachable first is abandoned.
 */
public interface HttpExchange {

  /** A step of opening a connection. */
  enum Step {
    DNS,
    CONNECT,
    TLS
  }

  /** Returns the trace headers to add to the request. */
  Map<String, String> requestHeaders();

  /** Makes the call the current tracing context, for other instrumentation on the client. */
  CallScope makeCurrent();

  /** Notes that a step begins. After a request was sent, this marks a retry inside the client. */
  void stepStarted();

  /** Notes that the step that began last is over, and which it was. */
  void stepEnded(Step step);

  /** Notes how long the TCP handshake of the connection in use took, now or when it was opened. */
  void handshake(Duration time);

  /** Notes that the request's body is about to be written. A second time marks a retry. */
  void requestStarted();

  /**
   * Returns a sink for the request's body, unless {@link OutgoingRequest#peekBody} has shown it.
   * Ask each time that the body is written: only the latest sink counts. If the body shows that
   * this is no LLM call, nothing is recorded.
   */
  Optional<BodySink> requestBodySink();

  /**
   * Notes that the request is fully written.
   *
   * @param bytes the size of the body, or -1 if it is unknown
   */
  void requestSent(long bytes);

  /**
   * Notes that the latest sink has been shown the whole body, which the client never asked for. A
   * call that fails to connect can thus name its model.
   */
  void requestBodyUnsent();

  /**
   * Notes a failure, such as an error status, that the client may retry by itself. Without this, a
   * request that is sent again within 250 ms is taken to have met a closed connection, and stays
   * the same attempt.
   */
  void refused();

  /** Notes the response's status and headers, which are looked up whatever their case. */
  void responseStarted(int status, Function<String, @Nullable String> headers);

  /** Notes that the client's total timeout has turned out to end at the response's headers. */
  void totalTimeoutStopped();

  /** Notes that the caller is ready for more of the body, which tells a slow consumer apart. */
  void awaitingBody();

  /** Takes a piece of the body, which is neither changed nor kept. */
  void bodyReceived(byte[] bytes, int offset, int length);

  /** Notes the end of the body. */
  void bodyEnded();

  /** Notes a failure. A timeout or a cancellation is told by the exception or its causes. */
  void failed(Throwable failure);

  /** Notes that the caller closed or cancelled. Call this before the client's own close. */
  void closed();

  /**
   * Abandons the exchange if {@code owner} becomes unreachable first. This is for a client that
   * itself keeps the exchange reachable, where the owner is what only the caller holds.
   */
  void abandonWith(Object owner);

  /**
   * Returns a sink that reports the request's start, its body and its end. Give it each piece just
   * before the client takes that piece, and close it after the last.
   *
   * @param length the size of the body, or -1 if it is unknown
   */
  default BodySink upload(long length) {
    return new UploadTap(this, length);
  }

  /**
   * Returns a response body that reports each read, and its own closing. Bytes and exceptions are
   * unchanged, and nothing is read ahead of the caller.
   */
  default InputStream tap(InputStream body) {
    return new StreamTap(body, this);
  }

  /**
   * Returns a subscriber to a response body that reports each element, and the demand of {@code
   * downstream}. Elements, demand and exceptions are unchanged.
   *
   * @param forEachBuffer shows an element's bytes to an action, which does not consume them
   */
  default <T> Flow.Subscriber<T> tap(
      Flow.Subscriber<? super T> downstream, BiConsumer<T, Consumer<ByteBuffer>> forEachBuffer) {
    return new SubscriberTap<>(downstream, this, forEachBuffer);
  }
}
