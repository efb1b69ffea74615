package io.llmlatency.spring;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.http.HttpRecorder;
import org.springframework.http.client.ClientHttpRequestFactory;

/**
 * Measures the LLM calls of Spring's {@code RestClient} or {@code RestTemplate}. Other requests
 * pass through unrecorded. Thread-safe.
 *
 * <pre>{@code
 * ClientHttpRequestFactory measured = RestClientLatency.create(latency).instrument(factory);
 * RestClient client = RestClient.builder().requestFactory(measured).build();
 * }</pre>
 *
 * <p>The request's body, the response's bytes and their timing, and exceptions are unchanged. The
 * request gains the listeners' trace headers, and loses {@link LlmLatency#SCENARIO_HEADER} and
 * {@link LlmLatency#CALL_HEADER}. A request that passes through this adapter twice is one call.
 *
 * <p>Spring shows neither the handshake nor the client's timeouts, so the network phase lacks its
 * round trip unless the server reports a total time.
 */
public final class RestClientLatency {
  private final HttpRecorder recorder;

  private RestClientLatency(Builder builder) {
    SpringVersion.check();
    this.recorder = builder.recorder;
  }

  /** Returns an adapter with the default settings. */
  public static RestClientLatency create(LlmLatency latency) {
    return builder(latency).build();
  }

  /** Returns a builder. */
  public static Builder builder(LlmLatency latency) {
    return new Builder(latency);
  }

  /**
   * Returns a factory that sends through this one, and measures its LLM calls. An interceptor would
   * not do: Spring then holds the body of every request in memory.
   */
  public ClientHttpRequestFactory instrument(ClientHttpRequestFactory factory) {
    requireNonNull(factory, "factory");
    return (uri, method) -> new MeasuredRequest(factory.createRequest(uri, method), recorder);
  }

  /** Builds a {@link RestClientLatency}. */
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
    public RestClientLatency build() {
      return new RestClientLatency(this);
    }
  }
}
