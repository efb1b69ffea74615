package io.llmlatency.okhttp;

import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.InterruptedIOException;
import java.lang.ref.WeakReference;
import okhttp3.Call;
import org.jspecify.annotations.Nullable;

/** One OkHttp call, with all its attempts. */
final class RunningCall {
  /** OkHttp starts its timer just before the first interceptor, which may not be this library's. */
  private static final long TIMER_HEAD_START_NANOS = 100_000_000;

  private final CallOrigin origin;
  private final boolean hasListener;
  private volatile long timerStart = System.nanoTime();
  private volatile @Nullable Upload upload;

  /** Weak, since OkHttp keeps the call, and a dropped response must still be noticed. */
  private volatile @Nullable WeakReference<HttpExchange> download;

  private RunningCall(HttpRecorder recorder, boolean hasListener) {
    this.origin = recorder.captureOrigin();
    this.hasListener = hasListener;
  }

  /** A call whose events reach a {@link ConnectionListener}. */
  static RunningCall withListener(HttpRecorder recorder) {
    return new RunningCall(recorder, true);
  }

  static RunningCall withoutListener(HttpRecorder recorder) {
    return new RunningCall(recorder, false);
  }

  CallOrigin origin() {
    return origin;
  }

  boolean hasListener() {
    return hasListener;
  }

  void dispatched() {
    origin.dispatched();
    timerStart = System.nanoTime();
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

  /** Ends a response at once, since the caller may never read it again. */
  void cancelled(Call call) {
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

  private void reportCancellation(Call call, HttpExchange exchange) {
    if (hasRunOutOfTime(call) && !EventSourceDetector.isOnStack()) {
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
