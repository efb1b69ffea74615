package io.llmlatency.internal.recording;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** How an HTTP attempt finds the wrapper above it: by the thread's scope, or by a handle. */
final class WrappedCallRegistry {
  @SuppressWarnings("ThreadLocalUsage") // One instance must not join the calls of another.
  private final ThreadLocal<@Nullable WrappedCall> current = new ThreadLocal<>();

  private final Map<String, WrappedCall> byHandle = new ConcurrentHashMap<>();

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

  void add(String handle, WrappedCall wrappedCall) {
    byHandle.put(handle, wrappedCall);
  }

  void remove(String handle) {
    byHandle.remove(handle);
  }
}
