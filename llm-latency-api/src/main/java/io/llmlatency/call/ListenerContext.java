package io.llmlatency.call;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What an {@code LlmLatency} offers to its rules, exporters and guards. A listener gets it in
 * {@link CallListener#attach}, and anything else from {@code LlmLatency.context()}. Thread-safe.
 */
public interface ListenerContext {
  /** The wall clock that dates calls. */
  InstantSource clock();

  /** Reads the monotonic clock that times calls. */
  long nanoTime();

  /**
   * Applies {@code action} to each of the user's callbacks. What one throws stops no other and
   * reaches no caller: it is counted by {@code LlmLatency.faultCount()}, and logged once.
   */
  <T> void runCallbacks(List<T> callbacks, Consumer<T> action);

  /**
   * Returns the listeners of a type, the default rules included, in the order in which they are
   * called.
   */
  <T> List<T> listeners(Class<T> type);

  /**
   * Runs {@code action} when this {@code LlmLatency} is closed, after its last call, or at once if
   * it has been. A listener that serves several instances lets go of this one there.
   */
  void whenClosed(Runnable action);

  /**
   * Returns a request's wait for its first token if nothing is queued and nothing cached. Absent
   * with no floor yet, or for a prompt of unknown size or far longer than any seen.
   */
  Optional<Duration> unqueuedWait(CallRequest request);

  /** Whether a long silence may be reasoning, going by a request and its model's earlier calls. */
  boolean mayReasonUnseen(CallRequest request);
}
