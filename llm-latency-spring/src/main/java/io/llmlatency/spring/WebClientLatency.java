package io.llmlatency.spring;

import io.llmlatency.LlmLatency;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.http.AdapterBuilder;
import io.llmlatency.http.HttpRecorder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeStrategies;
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
   * any.
   */
  public ExchangeFilterFunction filter() {
    return new MeasuringFilter(recorder);
  }

  /**
   * As {@link #filter()}, under a queue guard. The body of each LLM call is then held in memory.
   *
   * @param client the client's builder, whose codecs write a body before the guard decides on it
   * @param fallbackModel the model on the same server to divert to. If it is null, a call that is
   *     kept away fails at once with a {@link io.llmlatency.guard.QueuedException}
   */
  public ExchangeFilterFunction filter(
      WebClient.Builder client, QueueGuard guard, @Nullable String fallbackModel) {
    GuardedRoute route = new GuardedRoute(recorder, guard, fallbackModel);
    // A builder shows its codecs only to a configurer, and only when it builds.
    List<HttpMessageWriter<?>> writers = new ArrayList<>();
    client.clone().codecs(codecs -> writers.addAll(codecs.getWriters())).build();
    if (writers.isEmpty()) {
      writers.addAll(ExchangeStrategies.withDefaults().messageWriters());
    }
    ExchangeFilterFunction decide =
        (request, next) ->
            RequestView.mayBeLlmCall(recorder, request.method(), request.url())
                ? BufferedRequest.write(request, writers).flatMap(body -> body.send(route, next))
                : next.exchange(request);
    return decide.andThen(filter());
  }
}
