package io.llmlatency.http;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;

/**
 * Builds an adapter for an HTTP client. Every adapter has the same settings.
 *
 * @param <A> the adapter
 */
public final class AdapterBuilder<A> {
  private final Function<HttpRecorder, A> adapter;
  private HttpRecorder recorder;

  /** For an adapter's {@code builder} method, which passes its own constructor. */
  public AdapterBuilder(HttpRecorder recorder, Function<HttpRecorder, A> adapter) {
    this.recorder = requireNonNull(recorder, "recorder");
    this.adapter = requireNonNull(adapter, "adapter");
  }

  /** Names the scenario of calls that name none, by a header or by a wrapper. */
  public AdapterBuilder<A> scenario(String name) {
    recorder = recorder.withScenario(name);
    return this;
  }

  /**
   * Returns a new adapter.
   *
   * @throws IllegalStateException if the client's version is too old for it
   */
  public A build() {
    return adapter.apply(recorder);
  }
}
