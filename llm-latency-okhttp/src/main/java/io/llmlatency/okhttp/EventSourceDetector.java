package io.llmlatency.okhttp;

/**
 * Detects a stream that okhttp-sse reads. That library stops the call's timer first, and shows this
 * in no way but its class name on the stack. If the name changes, the call timeout is taken as
 * total again, and {@code OkHttpSseTest} fails.
 */
final class EventSourceDetector {
  /** Leaves room for other interceptors that wrap the body, and bounds the cost. */
  private static final int MAX_FRAMES = 24;

  private EventSourceDetector() {}

  /** Call this from a read of the response's body. */
  static boolean isOnStack() {
    // A walk is slow, and okhttp-sse stops the timer only of calls that it has enqueued.
    return RequestView.onDispatcherThread()
        && StackWalker.getInstance()
            .walk(
                frames ->
                    frames
                        .limit(MAX_FRAMES)
                        .anyMatch(frame -> frame.getClassName().endsWith(".RealEventSource")));
  }
}
