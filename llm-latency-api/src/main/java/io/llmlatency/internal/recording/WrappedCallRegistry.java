package io.llmlatency.internal.recording;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** How an HTTP attempt finds the wrapper above it: by the thread's scope, or by a handle. */
final class WrappedCallRegistry {
  @SuppressWarnings("ThreadLocalUsage") // One instance must not join the calls of another.
  private final ThreadLocal<@Nullable WrappedCall> current = new ThreadLocal<>();

  private final Map<String, WrappedCall> byHandle = new ConcurrentHashMap<>();
  private final Map<WrappedCall, String> handles = new ConcurrentHashMap<>();

  @Nullable WrappedCall current() {
    return current.get();
  }

  /** Makes a wrapper current, and returns the one before it, which the caller puts back. */
  @Nullable WrappedCall swap(@Nullable WrappedCall wrappedCall) {
    WrappedCall before = current.get();
    current.set(wrappedCall);
    return before;
  }

  @Nullable WrappedCall byHandle(@Nullable String handle) {
    return handle == null ? null : byHandle.get(handle);
  }

  /** Handles are random, so that one sent to another instance or process matches no call there. */
  String handleOf(WrappedCall wrappedCall) {
    String handle = handles.computeIfAbsent(wrappedCall, unused -> UUID.randomUUID().toString());
    if (byHandle.putIfAbsent(handle, wrappedCall) == null) {
      wrappedCall.own().awaitRequest();
      wrappedCall
          .own()
          .beforeEnd(
              () -> {
                handles.remove(wrappedCall);
                byHandle.remove(handle);
              });
    }
    return handle;
  }
}
