package io.llmlatency.internal.recording;

import io.llmlatency.call.CallListener;
import io.llmlatency.http.CallOrigin;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What was captured on the thread that made an HTTP request. */
final class RequestOrigin implements CallOrigin {
  private final Pipeline pipeline;
  private final @Nullable WrappedCall wrappedCall;
  private final List<CallListener> listeners;
  private final Timestamp createdAt;
  private Duration dispatcherWait = Duration.ZERO;
  private boolean inDispatcher = true;
  private int attempts;
  private @Nullable Timestamp failedCallStart;

  /** One attempt of the request. Only the first begins when the request was made. */
  record AttemptStart(int number, Timestamp time, Duration dispatcherWait) {}

  RequestOrigin(Pipeline pipeline) {
    this.pipeline = pipeline;
    this.wrappedCall = pipeline.wrappedCalls().current();
    this.createdAt = pipeline.now();
    this.listeners = pipeline.listenersBoundToCaller();
    if (wrappedCall != null) {
      wrappedCall.own().inDispatcher(true);
    }
  }

  @Override
  public synchronized void dispatched() {
    dispatcherWait = Duration.ofNanos(pipeline.nanoTime() - createdAt.nanos());
    leaveDispatcher();
  }

  synchronized void leaveDispatcher() {
    if (inDispatcher && wrappedCall != null) {
      wrappedCall.own().inDispatcher(false);
    }
    inDispatcher = false;
  }

  synchronized AttemptStart nextAttempt() {
    return ++attempts == 1
        ? new AttemptStart(1, createdAt, dispatcherWait)
        : new AttemptStart(attempts, pipeline.now(), Duration.ZERO);
  }

  synchronized void failed(Timestamp callStart) {
    failedCallStart = callStart;
  }

  /** Returns and clears the call's start time, which is set if the latest attempt failed. */
  synchronized @Nullable Timestamp takeFailedCallStart() {
    Timestamp start = failedCallStart;
    failedCallStart = null;
    return start;
  }

  @Nullable WrappedCall wrappedCall() {
    return wrappedCall;
  }

  List<CallListener> listeners() {
    return listeners;
  }
}
