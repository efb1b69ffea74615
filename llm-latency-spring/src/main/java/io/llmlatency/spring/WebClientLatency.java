package io.llmlatency.spring;

import io.llmlatency.LlmLatency;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.http.AdapterBuilder;
import io.llmlatency.http.HttpRecorder;
import org.jspecify.annotations.Nullable;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.WebClient;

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

  private WebClientLatency(HttpRecorder recorder) {
    SpringVersion.check();
    this.recorder = recorder;
  }

  /** Returns an adapter with the default settings. */
  public static WebClientLatency create(LlmLatency latency) {
    return builder(latency).build();
  }

  /** Returns a builder. */
  public static AdapterBuilder<WebClientLatency> builder(LlmLatency latency) {
    return new AdapterBuilder<>(latency.http(), WebClientLatency::new);
  }

  /**
   * Returns a filter. Add it last, so that it sees each try of a retrying filter, with its final
   * URL. A call's span is a child of the caller's Micrometer observation in Reactor's context, if
   * any. It joins the turn that the context has under the key {@code Turn.class}, or else the
   * thread's.
   */
  public ExchangeFilterFunction filter() {
    return new MeasuringFilter(recorder, null);
  }

  /**
   * As {@link #filter()}, under a guard. It decides on a body that is encoded in one piece, and
   * admits a stream of several unread. A call that it refuses fails with a {@link
   * io.llmlatency.guard.QueuedException}.
   *
   * @throws IllegalArgumentException if the guard is another {@link LlmLatency}'s
   */
  public ExchangeFilterFunction filter(HttpGuard guard) {
    return new MeasuringFilter(recorder, Guards.checked(guard, recorder));
  }

  /**
   * As {@link #filter(HttpGuard)}, for a client of one server.
   *
   * @param client is not used
   * @param fallbackModel for {@link HttpGuard.Builder#fallbackModel(String)}, or null for none
   */
  public ExchangeFilterFunction filter(
      WebClient.Builder client, QueueGuard guard, @Nullable String fallbackModel) {
    return filter(Guards.of(guard, fallbackModel));
  }
}
