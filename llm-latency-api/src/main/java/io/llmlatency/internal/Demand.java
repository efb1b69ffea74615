package io.llmlatency.internal;

import java.util.concurrent.Flow;

/**
 * Tells when a reactive subscriber is ready for more: it has demand, and is not busy with an
 * element. Thread-safe.
 */
public final class Demand {
  private final Runnable onReady;
  private long outstanding;
  private boolean delivering;

  /** Creates a tracker that runs {@code onReady}, which must be quick, whenever that holds. */
  public Demand(Runnable onReady) {
    this.onReady = onReady;
  }

  /** Returns a subscription that passes requests and cancellation on, and notes them first. */
  public Flow.Subscription track(Flow.Subscription upstream, Runnable onCancel) {
    return new Flow.Subscription() {
      @Override
      public void request(long n) {
        requested(n);
        upstream.request(n);
      }

      @Override
      public void cancel() {
        onCancel.run();
        upstream.cancel();
      }
    };
  }

  private synchronized void requested(long n) {
    if (n > 0) {
      outstanding += Math.min(n, Long.MAX_VALUE - outstanding);
      tellIfReady();
    }
  }

  /** Notes that {@code onNext} is about to be called. */
  public synchronized void deliveryStarted() {
    delivering = true;
    outstanding = Math.max(0, outstanding - 1);
  }

  /** Notes that {@code onNext} has returned. */
  public synchronized void deliveryEnded() {
    delivering = false;
    tellIfReady();
  }

  private void tellIfReady() {
    if (outstanding > 0 && !delivering) {
      onReady.run();
    }
  }
}
