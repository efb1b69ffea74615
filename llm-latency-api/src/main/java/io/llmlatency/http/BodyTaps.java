package io.llmlatency.http;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Reports a response body to an exchange as it passes. Bytes, demand and exceptions are unchanged,
 * and nothing is read ahead of the caller.
 */
public final class BodyTaps {
  private BodyTaps() {}

  /** Returns a stream that reports each read, and its own closing. */
  public static InputStream stream(InputStream body, HttpExchange exchange) {
    return new StreamTap(body, exchange);
  }

  /** Returns a subscriber that reports each buffer, and the demand of {@code downstream}. */
  public static Flow.Subscriber<ByteBuffer> buffers(
      Flow.Subscriber<? super ByteBuffer> downstream, HttpExchange exchange) {
    return elements(downstream, exchange, (buffer, action) -> action.accept(buffer));
  }

  /** As {@link #buffers}, where each list of buffers arrives at once. */
  public static Flow.Subscriber<List<ByteBuffer>> bufferLists(
      Flow.Subscriber<? super List<ByteBuffer>> downstream, HttpExchange exchange) {
    return elements(downstream, exchange, List::forEach);
  }

  /** As {@link #buffers}, for elements whose bytes {@code forEachBuffer} shows to an action. */
  public static <T> Flow.Subscriber<T> elements(
      Flow.Subscriber<? super T> downstream,
      HttpExchange exchange,
      BiConsumer<T, Consumer<ByteBuffer>> forEachBuffer) {
    return new SubscriberTap<>(downstream, exchange, forEachBuffer);
  }
}
