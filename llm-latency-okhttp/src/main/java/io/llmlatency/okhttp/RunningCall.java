package io.llmlatency.okhttp;

import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.InterruptedIOException;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import okhttp3.Call;
import okhttp3.Interceptor;
import org.jspecify.annotations.Nullable;

/** One OkHttp call, with all its attempts. */
final class RunningCall {
  /** OkHttp starts its timer just before the first interceptor, which may not be this library's. */
  private static final long TIMER_HEAD_START_NANOS = 100_000_000;

  private enum Stage {
    QUEUED,
    DISPATCHED,
    CANCELLED_IN_QUEUE
  }

  private final Call call;
  private final HttpRecorder recorder;
  private final AtomicReference<Stage> stage = new AtomicReference<>(Stage.QUEUED);
  private final CallOrigin origin;
  private volatile boolean hasListener;
  private volatile long timerStart = System.nanoTime();
  private volatile boolean timerStopped;

  /** That of the attempt which awaits its response, if one does. */
  private volatile @Nullable HttpExchange pending;

  /** Weak, since OkHttp keeps the call, and a dropped response must still be noticed. */
  private volatile @Nullable WeakReference<HttpExchange> returned;

  RunningCall(Call call, HttpRecorder recorder) {
    this.call = call;
    this.recorder = recorder;
    this.origin = recorder.captureOrigin();
  }

  /** Notes that the call's events reach a {@link ConnectionListener}. */
  void listenerAdded() {
    hasListener = true;
  }

  boolean hasListener() {
    return hasListener;
  }

  void dispatched() {
    if (!call.isCanceled()) {
      stage.compareAndSet(Stage.QUEUED, Stage.DISPATCHED);
    }
    origin.dispatched();
    timerStart = System.nanoTime();
  }

  /** Starts measuring an attempt, unless it is no LLM call or was cancelled in the dispatcher. */
  @Nullable HttpExchange startAttempt(Interceptor.Chain chain) {
    RequestView request = new RequestView(chain.request(), chain);
    if (call.isCanceled()) {
      reportIfQueued(request);
    }
    stage.compareAndSet(Stage.QUEUED, Stage.DISPATCHED);
    HttpExchange exchange =
        stage.get() == Stage.CANCELLED_IN_QUEUE
            ? null
            : recorder.start(request, origin).orElse(null);
    pending = exchange;
    return exchange;
  }

  boolean reportsTo(HttpRecorder other) {
    return recorder.id().equals(other.id());
  }

  @Nullable HttpExchange pending() {
    return pending;
  }

  /** Reports to the attempt that awaits its response, if one does. */
  void report(Consumer<HttpExchange> event) {
    HttpExchange exchange = pending;
    if (exchange != null) {
      event.accept(exchange);
    }
  }

  /** Notes that the attempt has its response, or has failed. */
  void attemptReturned(HttpExchange exchange) {
    pending = null;
    returned = new WeakReference<>(exchange);
  }

  /** Runs on the reader's thread, before its first read of the response's body. */
  void readingStarted(HttpExchange exchange) {
    if (call.timeout().timeoutNanos() > 0 && EventSourceDetector.isOnStack()) {
      timerStopped = true;
      exchange.totalTimeoutStopped();
    }
  }

  /**
   * Ends the call at once. The dispatcher keeps a cancelled call until its turn, and the caller may
   * never read a response again.
   */
  void cancelled() {
    reportIfQueued(new RequestView(call.request(), /* chain= */ null));
    WeakReference<HttpExchange> latest = returned;
    HttpExchange exchange = latest == null ? null : latest.get();
    if (exchange != null) {
      reportCancellation(exchange);
    }
  }

  /**
   * Reports a failure by its real cause. The call timeout works by cancelling, and an interceptor
   * sees only the closed socket that follows from either.
   */
  void reportFailure(Throwable failure, HttpExchange exchange) {
    if (call.isCanceled()) {
      reportCancellation(exchange);
    } else {
      exchange.failed(failure);
    }
  }

  private void reportIfQueued(RequestView request) {
    if (stage.compareAndSet(Stage.QUEUED, Stage.CANCELLED_IN_QUEUE)) {
      recorder.cancelledBeforeStart(request, origin);
    }
  }

  private void reportCancellation(HttpExchange exchange) {
    if (!timerStopped && hasRunOutOfTime()) {
      exchange.failed(new InterruptedIOException("timeout"));
    } else {
      exchange.closed();
    }
  }

  private boolean hasRunOutOfTime() {
    long limit = call.timeout().timeoutNanos();
    long headStart = Math.min(TIMER_HEAD_START_NANOS, limit / 4);
    return limit > 0 && System.nanoTime() - timerStart >= limit - headStart;
  }
}
