package io.llmlatency.http;

import io.llmlatency.internal.Demand;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Flow;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Stands between a response body's publisher and its subscriber. */
final class SubscriberTap<T> implements Flow.Subscriber<T> {
  private static final int FIRST_CAPACITY = 1 << 10;
  private static final int MAX_CAPACITY = 64 << 10;

  private final Flow.Subscriber<? super T> downstream;
  private final HttpExchange exchange;
  private final Demand demand;
  private final BiConsumer<T, Consumer<ByteBuffer>> forEachBuffer;
  private final Consumer<ByteBuffer> copy = this::copy;

  /** Buffers may be read-only or direct. What arrives together is also reported together. */
  private byte[] gathered = new byte[FIRST_CAPACITY];

  private int size;

  SubscriberTap(
      Flow.Subscriber<? super T> downstream,
      HttpExchange exchange,
      BiConsumer<T, Consumer<ByteBuffer>> forEachBuffer) {
    this.forEachBuffer = forEachBuffer;
    this.downstream = downstream;
    this.exchange = exchange;
    this.demand = new Demand(exchange::awaitingBody);
  }

  @Override
  public void onSubscribe(Flow.Subscription upstream) {
    downstream.onSubscribe(demand.track(upstream, exchange::closed));
  }

  @Override
  public void onNext(T element) {
    demand.deliveryStarted();
    forEachBuffer.accept(element, copy);
    report();
    try {
      downstream.onNext(element);
    } catch (Throwable failure) {
      exchange.closed();
      throw failure;
    }
    demand.deliveryEnded();
  }

  @Override
  public void onError(Throwable failure) {
    exchange.failed(failure);
    downstream.onError(failure);
  }

  @Override
  public void onComplete() {
    exchange.bodyEnded();
    downstream.onComplete();
  }

  /** Takes a buffer's bytes without moving its position. */
  private void copy(ByteBuffer buffer) {
    int from = buffer.position();
    while (from < buffer.limit()) {
      if (size == MAX_CAPACITY) {
        report();
      } else if (size == gathered.length) {
        gathered = Arrays.copyOf(gathered, 2 * size);
      }
      int count = Math.min(buffer.limit() - from, gathered.length - size);
      buffer.get(from, gathered, size, count);
      from += count;
      size += count;
    }
  }

  private void report() {
    if (size > 0) {
      exchange.bodyReceived(gathered, 0, size);
      size = 0;
    }
  }
}
