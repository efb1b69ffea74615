package io.llmlatency.spring;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.http.HttpRecorder;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;

/**
 * Measures the LLM calls of Spring's {@code WebClient}. Other requests pass through unrecorded.
 * Thread-safe.
 *
 * <pre>{@code
 * WebClient client = WebClient.builder().filter(WebClientLatency.create(latency).filter()).build();
 * }</pre>
 *
 * <p>The request's body, the response's bytes and their timing, and exceptions are unchanged. The
 * request gains the listeners' trace headers, and loses {@link LlmLatency#SCENARIO_HEADER} and
 * {@link LlmLatency#CALL_HEADER}. A request that passes through this adapter twice is one call.
 *
 * <p>Spring shows neither the handshake nor the client's timeouts, so the network phase lacks its
 * round trip unless the server reports a total time.
 */
public final class WebClientLatency {
  private final HttpRecorder recorder;

  private WebClientLatency(Builder builder) {
    SpringVersion.check();
    this.recorder = builder.recorder;
  }

  /** Returns an adapter with the default settings. */
  public static WebClientLatency create(LlmLatency latency) {
    return builder(latency).build();
  }

  /** Returns a builder. */
  public static Builder builder(LlmLatency latency) {
    return new Builder(latency);
  }

  /**
   * Returns a filter. Add it last, so that it sees each try of a retrying filter, with its final
   * URL. A call's span is a child of the caller's Micrometer observation in Reactor's context, if
   * any.
   */
  public ExchangeFilterFunction filter() {
    return new MeasuringFilter(recorder);
  }

  /** Builds a {@link WebClientLatency}. */
  public static final class Builder {
    private HttpRecorder recorder;

    private Builder(LlmLatency latency) {
      this.recorder = requireNonNull(latency, "latency").http();
    }

    /** Names the scenario of calls that name none, by a header or by a wrapper. */
    public Builder scenario(String name) {
      recorder = recorder.withScenario(name);
      return this;
    }

    /**
     * Returns a new adapter.
     *
     * @throws IllegalStateException if Spring is older than 6.2
     */
    public WebClientLatency build() {
      return new WebClientLatency(this);
    }
  }
}
