package io.llmlatency.http;

import org.jspecify.annotations.Nullable;

/** Reports one writing of a request's body, piece by piece. */
final class UploadTap extends BodySink {
  private final HttpExchange exchange;
  private final long expected;
  private final @Nullable BodySink copy;
  private long taken;

  UploadTap(HttpExchange exchange, long expected) {
    this.exchange = exchange;
    this.expected = expected;
    exchange.requestStarted();
    this.copy = exchange.requestBodySink().orElse(null);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    if (copy != null) {
      copy.write(bytes, offset, length);
    }
    taken += length;
    // The server need not wait for the end, so its answer could overtake a report made there.
    if (length > 0 && taken == expected) {
      exchange.requestSent(taken);
    }
  }

  @Override
  public void close() {
    if (taken != expected || taken == 0) {
      exchange.requestSent(taken);
    }
  }
}
