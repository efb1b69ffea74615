package io.llmlatency.okhttp;

import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.InterruptedIOException;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;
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

  private final HttpRecorder recorder;
  private final AtomicReference<Stage> stage = new AtomicReference<>(Stage.QUEUED);
  private final CallOrigin origin;
  private volatile boolean hasListener;
  private volatile long timerStart = System.nanoTime();
  private volatile boolean timerStopped;
  private volatile @Nullable Upload upload;

  /** Weak, since OkHttp keeps the call, and a dropped response must still be noticed. */
  private volatile @Nullable WeakReference<HttpExchange> download;

  RunningCall(HttpRecorder recorder) {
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

  void dispatched(Call call) {
    if (!call.isCanceled()) {
      stage.compareAndSet(Stage.QUEUED, Stage.DISPATCHED);
    }
    origin.dispatched();
    timerStart = System.nanoTime();
  }

  /** Starts measuring an attempt, unless it is no LLM call or was cancelled in the dispatcher. */
  @Nullable HttpExchange startAttempt(Interceptor.Chain chain) {
    RequestView request = new RequestView(chain.request(), chain);
    if (chain.call().isCanceled()) {
      reportIfQueued(request);
    }
    stage.compareAndSet(Stage.QUEUED, Stage.DISPATCHED);
    return stage.get() == Stage.CANCELLED_IN_QUEUE
        ? null
        : recorder.start(request, origin).orElse(null);
  }

  /** The upload of the measured attempt that is under way, if one is. */
  @Nullable Upload upload() {
    return upload;
  }

  void setUpload(@Nullable Upload upload) {
    this.upload = upload;
  }

  void setDownload(HttpExchange exchange) {
    download = new WeakReference<>(exchange);
  }

  /** Runs on the reader's thread, before its first read of the response's body. */
  void readingStarted(Call call, HttpExchange exchange) {
    if (call.timeout().timeoutNanos() > 0 && EventSourceDetector.isOnStack()) {
      timerStopped = true;
      exchange.totalTimeoutStopped();
    }
  }

  /**
   * Ends the call at once. The dispatcher keeps a cancelled call until its turn, and the caller may
   * never read a response again.
   */
  void cancelled(Call call) {
    reportIfQueued(new RequestView(call.request(), /* chain= */ null));
    WeakReference<HttpExchange> latest = download;
    HttpExchange exchange = latest == null ? null : latest.get();
    if (exchange != null) {
      reportCancellation(call, exchange);
    }
  }

  /**
   * Reports a failure by its real cause. The call timeout works by cancelling, and an interceptor
   * sees only the closed socket that follows from either.
   */
  void reportFailure(Call call, Throwable failure, HttpExchange exchange) {
    if (call.isCanceled()) {
      reportCancellation(call, exchange);
    } else {
      exchange.failed(failure);
    }
  }

  private void reportIfQueued(RequestView request) {
    if (stage.compareAndSet(Stage.QUEUED, Stage.CANCELLED_IN_QUEUE)) {
      recorder.cancelledBeforeStart(request, origin);
    }
  }

  private void reportCancellation(Call call, HttpExchange exchange) {
    if (!timerStopped && hasRunOutOfTime(call)) {
      exchange.failed(new InterruptedIOException("timeout"));
    } else {
      exchange.closed();
    }
  }

  private boolean hasRunOutOfTime(Call call) {
    long limit = call.timeout().timeoutNanos();
    long headStart = Math.min(TIMER_HEAD_START_NANOS, limit / 4);
    return limit > 0 && System.nanoTime() - timerStart >= limit - headStart;
  }
}
