package io.llmlatency.internal.recording;

import io.llmlatency.http.CallOrigin;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What was captured on the thread that made an HTTP request. */
final class RequestOrigin implements CallOrigin {
  private final Pipeline pipeline;
  private final @Nullable WrappedCall wrappedCall;
  private final Caller caller;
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
    this.caller = pipeline.caller();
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

  Timestamp createdAt() {
    return createdAt;
  }

  @Nullable WrappedCall wrappedCall() {
    return wrappedCall;
  }

  /**
   * Returns the context, with the turn that the request's handle names in place of the thread's.
   */
  Caller caller(@Nullable String handle) {
    if (handle == null || !handle.startsWith(OpenTurn.HANDLE_PREFIX)) {
      return caller;
    }
    String id = handle.substring(OpenTurn.HANDLE_PREFIX.length());
    return new Caller(caller.listeners(), pipeline.turns().get(id));
  }
}
