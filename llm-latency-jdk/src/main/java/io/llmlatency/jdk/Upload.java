package io.llmlatency.jdk;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import java.net.http.HttpRequest.BodyPublisher;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * A request body that reports when the client takes it, which it does once it is connected. It
 * reports the bytes as they pass, if they could not be read beforehand.
 */
final class Upload implements BodyPublisher {
  private final BodyPublisher body;
  private final HttpExchange exchange;

  Upload(BodyPublisher body, HttpExchange exchange) {
    this.body = body;
    this.exchange = exchange;
  }

  @Override
  public long contentLength() {
    return body.contentLength();
  }

  @Override
  public void subscribe(Flow.Subscriber<? super ByteBuffer> connection) {
    exchange.requestStarted();
    body.subscribe(new Tap(connection));
  }

  private final class Tap implements Flow.Subscriber<ByteBuffer> {
    private final Flow.Subscriber<? super ByteBuffer> connection;
    private final long length = contentLength();
    private final @Nullable BodySink copy = exchange.requestBodySink().orElse(null);
    private long taken;

    Tap(Flow.Subscriber<? super ByteBuffer> connection) {
      this.connection = connection;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      connection.onSubscribe(subscription);
    }

    @Override
    public void onNext(ByteBuffer buffer) {
      if (copy != null) {
        copy.write(buffer);
      }
      taken += buffer.remaining();
      // The server need not wait for onComplete, so its answer could overtake a report made there.
      if (taken == length && buffer.hasRemaining()) {
        exchange.requestSent(taken);
      }
      connection.onNext(buffer);
    }

    @Override
    public void onError(Throwable failure) {
      connection.onError(failure);
    }

    @Override
    public void onComplete() {
      if (length < 0) {
        exchange.requestSent(taken);
      }
      connection.onComplete();
    }
  }
}
