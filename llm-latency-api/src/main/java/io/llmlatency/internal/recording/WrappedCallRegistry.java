package io.llmlatency.internal.recording;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** How an HTTP attempt finds the wrapper above it: by the thread's scope, or by a handle. */
public final class WrappedCallRegistry {
  @SuppressWarnings("ThreadLocalUsage") // One instance must not join the calls of another.
  private final ThreadLocal<@Nullable WrappedCall> current = new ThreadLocal<>();

  private final Map<String, WrappedCall> byHandle = new ConcurrentHashMap<>();
  private final Map<WrappedCall, String> handles = new ConcurrentHashMap<>();

  /** Returns the handle of the current thread's wrapper, or an empty string if it has none. */
  public String currentHandle() {
    WrappedCall wrappedCall = current();
    return wrappedCall == null ? "" : handleOf(wrappedCall);
  }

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

  /** Handles are random, so that one which strays to another instance or process joins nothing. */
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
