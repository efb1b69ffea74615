package io.llmlatency.spring;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reports one writing of a request's body, piece by piece. */
final class Upload {
  private final HttpExchange exchange;
  private final long length;
  private final @Nullable BodySink sink;
  private long taken;

  /** Begins the writing of a body whose length is known, or else negative. */
  Upload(HttpExchange exchange, long length) {
    this.exchange = exchange;
    this.length = length;
    exchange.requestStarted();
    this.sink = exchange.requestBodySink().orElse(null);
  }

  /** Takes a piece before the client does: once the server has the last, it may answer at once. */
  void take(ByteBuffer piece) {
    int size = piece.remaining();
    if (sink != null) {
      sink.write(piece);
    }
    taken += size;
    if (size > 0 && taken == length) {
      exchange.requestSent(taken);
    }
  }

  /** Notes that there are no more pieces. */
  void end() {
    if (taken != length || length == 0) {
      exchange.requestSent(taken);
    }
  }
}
