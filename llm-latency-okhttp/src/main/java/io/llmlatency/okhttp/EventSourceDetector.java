package io.llmlatency.okhttp;

/**
 * Detects a stream that okhttp-sse reads. That library stops the call's timer first, and shows this
 * in no way but its class name on the stack. If the name changes, a cancellation after the call
 * timeout is recorded as a timeout, and {@code OkHttpSseTest} fails.
 */
final class EventSourceDetector {
  private EventSourceDetector() {}

  static boolean isOnStack() {
    return StackWalker.getInstance()
        .walk(
            frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".RealEventSource")));
  }
}
