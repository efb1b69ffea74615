package io.llmlatency.spring;

import io.llmlatency.call.CallRequest;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.http.HttpRecorder;
import io.llmlatency.http.ModelRewrite;
import java.io.IOException;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;

/** Sends a request of either client where a guard says: on, to the fallback model, or nowhere. */
record GuardedRoute(HttpRecorder recorder, QueueGuard guard, @Nullable String fallbackModel) {

  /** Starts the request, with this URL and body. */
  interface Sender<T> {
    T send(URI url, byte[] body) throws IOException;
  }

  GuardedRoute {
    if (!guard.latency().http().id().equals(recorder.id())) {
      throw new IllegalArgumentException("guard must be built on the adapter's LlmLatency");
    }
    if (fallbackModel != null && fallbackModel.isBlank()) {
      throw new IllegalArgumentException("fallbackModel must not be blank");
    }
  }

  <T> T send(URI url, HttpHeaders headers, byte[] body, Sender<T> sender) throws IOException {
    RequestView view = new RequestView(HttpMethod.POST, url, headers, body);
    CallRequest call = recorder.describe(view).orElse(null);
    String model = fallbackModel;
    if (call == null) {
      return sender.send(url, body);
    } else if (model == null) {
      return guard.route(call, () -> sender.send(url, body));
    }
    return guard.route(
        call,
        () -> sender.send(url, body),
        queued -> {
          ModelRewrite rewrite = ModelRewrite.of(url.getRawPath(), body, model);
          return sender.send(withPath(url, rewrite.path()), rewrite.body());
        });
  }

  private static URI withPath(URI url, String encodedPath) {
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    return URI.create(url.getScheme() + "://" + url.getRawAuthority() + encodedPath + query);
  }
}
