package io.llmlatency.spring;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRequest;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.http.HttpRecorder;
import io.llmlatency.http.ModelRewrite;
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
  private final QueueGuard guard;
  private final HttpRecorder recorder;
  private final @Nullable String fallbackModel;

  private RestClientGuard(QueueGuard guard, @Nullable String fallbackModel) {
    this.guard = guard;
    this.recorder = guard.latency().http();
    this.fallbackModel = fallbackModel;
  }

  /**
   * Returns an instance.
   *
   * @param fallbackModel the model on the same server to divert to, or null for no fallback
   */
  public static RestClientGuard create(QueueGuard guard, @Nullable String fallbackModel) {
    if (fallbackModel != null && fallbackModel.isBlank()) {
      throw new IllegalArgumentException("fallbackModel must not be blank");
    }
    return new RestClientGuard(requireNonNull(guard, "guard"), fallbackModel);
  }

  /** Returns a guarded factory that sends through one from {@link RestClientLatency#instrument}. */
  public ClientHttpRequestFactory protect(ClientHttpRequestFactory measured) {
    ClientHttpRequestFactory guarded =
        new InterceptingClientHttpRequestFactory(measured, List.of(this::route));
    return (uri, method) ->
        (RequestView.mayBeLlmCall(recorder, method, uri) ? guarded : measured)
            .createRequest(uri, method);
  }

  private ClientHttpResponse route(
      HttpRequest request, byte[] body, ClientHttpRequestExecution next) throws IOException {
    RequestView view =
        new RequestView(request.getMethod(), request.getURI(), request.getHeaders(), body);
    CallRequest call = recorder.describe(view).orElse(null);
    String model = fallbackModel;
    if (call == null) {
      return next.execute(request, body);
    } else if (model == null) {
      return guard.route(call, () -> next.execute(request, body));
    }
    return guard.route(
        call, () -> next.execute(request, body), queued -> divert(request, body, next, model));
  }

  private static ClientHttpResponse divert(
      HttpRequest request, byte[] body, ClientHttpRequestExecution next, String model)
      throws IOException {
    ModelRewrite rewrite = ModelRewrite.of(request.getURI().getRawPath(), body, model);
    HttpRequest diverted =
        new HttpRequestWrapper(request) {
          @Override
          public URI getURI() {
            return RequestView.withPath(request.getURI(), rewrite.path());
          }
        };
    return next.execute(diverted, rewrite.body());
  }
}
