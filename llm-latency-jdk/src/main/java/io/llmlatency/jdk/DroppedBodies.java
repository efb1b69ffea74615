package io.llmlatency.jdk;

import io.llmlatency.http.HttpExchange;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.net.http.HttpClient;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Notices a body that the caller drops unclosed. The client keeps its own streams reachable for as
 * long as their connection is open, so the caller gets a view that nothing else holds.
 *
 * <p>The view also reports a close. The client may return a body before it subscribes it, and then
 * cancels only later, on a thread of its own.
 */
final class DroppedBodies {
  private DroppedBodies() {}

  /** Returns a view of what {@code ofInputStream} or {@code ofLines} gave, and any other as is. */
  // The JDK's classes are hidden, so T is InputStream, Stream or wider. The fence guards no block:
  // it ties the owner to the stream.
  @SuppressWarnings({"unchecked", "ReachabilityFenceUsage"})
  static <T> T watch(T body, HttpExchange exchange) {
    if (body instanceof InputStream bytes && isInModuleOf(HttpClient.class, bytes)) {
      InputStream view = new View(bytes, exchange);
      exchange.abandonWith(view);
      return (T) view;
    } else if (body instanceof Stream<?> lines && isInModuleOf(Stream.class, lines)) {
      Object owner = new Object();
      exchange.abandonWith(owner);
      return (T)
          StreamSupport.stream(lines.spliterator(), lines.isParallel())
              .peek(line -> Reference.reachabilityFence(owner))
              .onClose(exchange::closed)
              .onClose(lines::close);
    }
    return body;
  }

  private static boolean isInModuleOf(Class<?> type, Object body) {
    return body.getClass().getModule() == type.getModule();
  }

  /** Stays reachable during a read or a close, even if that is the last use of it. */
  private static final class View extends FilterInputStream {
    private final HttpExchange exchange;

    View(InputStream body, HttpExchange exchange) {
      super(body);
      this.exchange = exchange;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      try {
        return in.read(bytes, offset, length);
      } finally {
        Reference.reachabilityFence(this);
      }
    }

    @Override
    public void close() throws IOException {
      try {
        exchange.closed();
        in.close();
      } finally {
        Reference.reachabilityFence(this);
      }
    }
  }
}
