package io.llmlatency.spring;

import io.llmlatency.guard.QueueGuard;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.InterceptingClientHttpRequestFactory;
import org.springframework.http.client.support.HttpRequestWrapper;

/**
 * Applies a {@link QueueGuard} to the LLM calls of a {@code RestClient}, whose bodies it holds in
 * memory. Other requests pass through. Thread-safe.
 *
 * <p>With no fallback, a call that is kept away fails at once with a {@link
 * io.llmlatency.guard.QueuedException}.
 */
public final class RestClientGuard {
  private final GuardedRoute route;

  private RestClientGuard(GuardedRoute route) {
    this.route = route;
  }

  /**
   * Returns an instance.
   *
   * @param fallbackModel the model on the same server to divert to, or null for no fallback
   */
  public static RestClientGuard create(QueueGuard guard, @Nullable String fallbackModel) {
    return new RestClientGuard(new GuardedRoute(guard, fallbackModel));
  }

  /** Returns a guarded factory that sends through one from {@link RestClientLatency#instrument}. */
  public ClientHttpRequestFactory protect(ClientHttpRequestFactory measured) {
    ClientHttpRequestFactory guarded =
        new InterceptingClientHttpRequestFactory(measured, List.of(this::intercept));
    return (url, method) ->
        (route.mayApplyTo(method, url) ? guarded : measured).createRequest(url, method);
  }

  private ClientHttpResponse intercept(
      HttpRequest request, byte[] body, ClientHttpRequestExecution next) throws IOException {
    return route.send(
        request.getURI(),
        request.getHeaders(),
        body,
        (url, bytes) -> next.execute(withUrl(request, url), bytes));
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
