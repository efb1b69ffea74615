package io.llmlatency.call;

/**
 * A listener that draws conclusions from calls, such as percentiles or alerts. Thread-safe.
 *
 * <p>A rule is made by its {@code create()} or, for other settings, its {@code builder()}, and
 * starts no thread. It dates a call by its end, so a log replays to the same result. It reads the
 * clock of its {@code LlmLatency}, unless its builder was given another.
 *
 * @param <S> the result, an immutable value
 */
public interface Rule<S> extends CallListener {
  /** Returns the result so far. Reading it changes nothing. */
  S snapshot();
}
