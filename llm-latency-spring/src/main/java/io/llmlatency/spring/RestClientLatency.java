package io.llmlatency.spring;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.http.AdapterBuilder;
import io.llmlatency.http.HttpRecorder;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.InterceptingClientHttpRequestFactory;
import org.springframework.http.client.support.HttpRequestWrapper;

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

  private RestClientLatency(HttpRecorder recorder) {
    SpringVersion.check();
    this.recorder = recorder;
  }

  /** Returns an adapter with the default settings. */
  public static RestClientLatency create(LlmLatency latency) {
    return builder(latency).build();
  }

  /** Returns a builder. */
  public static AdapterBuilder<RestClientLatency> builder(LlmLatency latency) {
    return new AdapterBuilder<>(latency.http(), RestClientLatency::new);
  }

  /**
   * Returns a factory that sends through this one, and measures its LLM calls. An interceptor would
   * not do: Spring then holds the body of every request in memory.
   */
  public ClientHttpRequestFactory instrument(ClientHttpRequestFactory factory) {
    requireNonNull(factory, "factory");
    return (uri, method) -> new MeasuredRequest(factory.createRequest(uri, method), recorder);
  }

  /**
   * As {@link #instrument(ClientHttpRequestFactory)}, under a queue guard. The body of each LLM
   * call is then held in memory.
   *
   * @param fallbackModel the model on the same server to divert to. If it is null, a call that is
   *     kept away fails at once with a {@link io.llmlatency.guard.QueuedException}
   */
  public ClientHttpRequestFactory instrument(
      ClientHttpRequestFactory factory, QueueGuard guard, @Nullable String fallbackModel) {
    GuardedRoute route = new GuardedRoute(recorder, guard, fallbackModel);
    ClientHttpRequestInterceptor decide =
        (request, body, next) ->
            route.send(
                request.getURI(),
                request.getHeaders(),
                body,
                (url, bytes) -> next.execute(withUrl(request, url), bytes));
    ClientHttpRequestFactory measured = instrument(factory);
    ClientHttpRequestFactory guarded =
        new InterceptingClientHttpRequestFactory(measured, List.of(decide));
    return (url, method) ->
        (RequestView.mayBeLlmCall(recorder, method, url) ? guarded : measured)
            .createRequest(url, method);
  }

  private static HttpRequest withUrl(HttpRequest request, URI url) {
    return new HttpRequestWrapper(request) {
      @Override
      public URI getURI() {
        return url;
      }
    };
  }
}
