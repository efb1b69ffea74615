package io.llmlatency.jdk;

import static java.util.Objects.requireNonNull;

import io.llmlatency.http.HttpExchange;
import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Consumer;

/** Reports a response body on its way to the caller's subscriber. */
final class Download<T> implements BodySubscriber<T> {
  private final BodySubscriber<T> subscriber;
  private final Flow.Subscriber<List<ByteBuffer>> tap;
  private final Consumer<Throwable> onFailure;

  Download(BodySubscriber<T> subscriber, HttpExchange exchange, Consumer<Throwable> onFailure) {
    this.subscriber = requireNonNull(subscriber);
    this.tap = exchange.tap(subscriber, List::forEach);
    this.onFailure = onFailure;
  }

  @Override
  public CompletionStage<T> getBody() {
    return subscriber.getBody();
  }

  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    tap.onSubscribe(subscription);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    tap.onNext(buffers);
  }

  @Override
  public void onError(Throwable failure) {
    onFailure.accept(failure);
    subscriber.onError(failure);
  }

  @Override
  public void onComplete() {
    tap.onComplete();
  }
}
