package io.llmlatency.spring;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.http.AdapterBuilder;
import io.llmlatency.http.HttpRecorder;
import org.jspecify.annotations.Nullable;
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
 * {@link LlmLatency#CALL_HEADER}. A request that passes through this adapter twice is one call,
 * unless a factory in between both creates its request late and drops its attributes.
 *
 * <p>Spring shows neither the handshake nor the client's timeouts, so the network phase lacks its
 * round trip unless the server reports a total time.
 */
public final class RestClientLatency {
  private final HttpRecorder recorder;
  private final boolean hasSettings;

  private RestClientLatency(HttpRecorder recorder, boolean hasSettings) {
    SpringVersion.check();
    this.recorder = recorder;
    this.hasSettings = hasSettings;
  }

  /** Returns an adapter with the default settings. */
  public static RestClientLatency create(LlmLatency latency) {
    return builder(latency).build();
  }

  /** Returns a builder. */
  public static AdapterBuilder<RestClientLatency> builder(LlmLatency latency) {
    HttpRecorder plain = latency.http();
    return new AdapterBuilder<>(plain, built -> new RestClientLatency(built, !built.equals(plain)));
  }

  /**
   * Returns a factory that sends through this one, and measures its LLM calls. An interceptor would
   * not do: Spring then holds the body of every request in memory.
   */
  public ClientHttpRequestFactory instrument(ClientHttpRequestFactory factory) {
    requireNonNull(factory, "factory");
    return !hasSettings && MeasuringFactory.wrapsAdapter(factory, recorder)
        ? factory
        : new MeasuringFactory(factory, recorder, null);
  }

  /**
   * As {@link #instrument(ClientHttpRequestFactory)}, under a guard. It holds a repeatable body of
   * up to {@link HttpGuard#MAX_BODY_BYTES} in memory, and admits any other unread. One that proves
   * larger as it is written is sent from a temporary file. A call that it refuses fails with a
   * {@link io.llmlatency.guard.QueuedException}.
   *
   * <p>The guard also applies below another adapter. If a wrapping factory between them makes that
   * impossible, calls go unguarded, and one warning says what to change.
   *
   * @throws IllegalArgumentException if the guard is another {@link LlmLatency}'s
   */
  public ClientHttpRequestFactory instrument(ClientHttpRequestFactory factory, HttpGuard guard) {
    requireNonNull(factory, "factory");
    Guards.checked(guard, recorder);
    return new MeasuringFactory(factory, recorder, guard);
  }

  /**
   * As {@link #instrument(ClientHttpRequestFactory, HttpGuard)}, for a client of one server.
   *
   * @param fallbackModel for {@link HttpGuard.Builder#fallbackModel(String)}, or null for none
   */
  public ClientHttpRequestFactory instrument(
      ClientHttpRequestFactory factory, QueueGuard guard, @Nullable String fallbackModel) {
    return instrument(factory, Guards.of(guard, fallbackModel));
  }
}
