package io.llmlatency.internal.recording;

import io.llmlatency.call.CallScope;
import io.llmlatency.call.Opener;
import io.llmlatency.call.TokenReader;
import io.llmlatency.internal.Demand;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a publisher and one subscriber. Demand and signals pass through unchanged. A
 * publisher may signal during {@code subscribe}, while this call is current. It is suspended around
 * each signal, so that the subscriber's own LLM calls do not join it.
 */
public final class MeasuredSubscriber<T> implements Flow.Subscriber<T> {
  private static final Flow.Subscription NOTHING =
      new Flow.Subscription() {
        @Override
        public void request(long n) {}

        @Override
        public void cancel() {}
      };

  private final Recorder recorder;
  private final Flow.Subscriber<? super T> downstream;
  private final TokenReader<? super T> reader;
  private final Demand demand;
  private final @Nullable WrappedCall outer;

  private MeasuredSubscriber(
      Recorder recorder, Flow.Subscriber<? super T> downstream, TokenReader<? super T> reader) {
    this.recorder = recorder;
    this.downstream = downstream;
    this.reader = reader;
    this.demand = new Demand(recorder::consumerReady);
    this.outer = recorder.current();
  }

  /** Opens the source and subscribes to it. A failure to open is signalled, as Flow requires. */
  public static <T> void subscribe(
      Recorder recorder,
      Opener<? extends Flow.Publisher<? extends T>, ?> opener,
      TokenReader<? super T> reader,
      Flow.Subscriber<? super T> downstream) {
    Flow.Publisher<? extends T> source;
    try {
      source = recorder.open(opener);
    } catch (Exception failure) {
      downstream.onSubscribe(NOTHING);
      downstream.onError(failure);
      return;
    }
    MeasuredSubscriber<T> measured = new MeasuredSubscriber<>(recorder, downstream, reader);
    try (CallScope unused = recorder.makeCurrent()) {
      source.subscribe(measured);
    } catch (Throwable failure) {
      recorder.fail(failure);
      throw failure;
    }
  }

  @Override
  public void onSubscribe(Flow.Subscription upstream) {
    downstream.onSubscribe(demand.track(upstream, recorder::close));
  }

  @Override
  public void onNext(T element) {
    demand.deliveryStarted();
    recorder.element(element, reader);
    WrappedCall before = recorder.suspend(outer);
    try {
      downstream.onNext(element);
    } catch (Throwable failure) {
      recorder.close();
      throw failure;
    } finally {
      recorder.leave(before);
    }
    demand.deliveryEnded();
  }

  @Override
  public void onError(Throwable failure) {
    recorder.fail(failure);
    signalOutsideCall(() -> downstream.onError(failure));
  }

  @Override
  public void onComplete() {
    recorder.end();
    signalOutsideCall(downstream::onComplete);
  }

  private void signalOutsideCall(Runnable signal) {
    WrappedCall before = recorder.suspend(outer);
    try {
      signal.run();
    } finally {
      recorder.leave(before);
    }
  }
}
