package io.llmlatency.jdk;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import java.net.http.HttpRequest.BodyPublisher;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;

/**
 * A request body that reports when the client takes it, which it does once it is connected. It
 * reports the bytes as they pass, if they could not be read beforehand.
 */
record Upload(BodyPublisher body, HttpExchange exchange) implements BodyPublisher {
  @Override
  public long contentLength() {
    return body.contentLength();
  }

  @Override
  public void subscribe(Flow.Subscriber<? super ByteBuffer> connection) {
    body.subscribe(new Tap(connection, exchange.upload(contentLength())));
  }

  private record Tap(Flow.Subscriber<? super ByteBuffer> connection, BodySink upload)
      implements Flow.Subscriber<ByteBuffer> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      connection.onSubscribe(subscription);
    }

    @Override
    public void onNext(ByteBuffer buffer) {
      upload.write(buffer);
      connection.onNext(buffer);
    }

    @Override
    public void onError(Throwable failure) {
      connection.onError(failure);
    }

    @Override
    public void onComplete() {
      upload.close();
      connection.onComplete();
    }
  }
}
