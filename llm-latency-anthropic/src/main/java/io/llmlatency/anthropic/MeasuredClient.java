package io.llmlatency.anthropic;

import com.anthropic.core.RequestOptions;
import com.anthropic.core.http.HttpClient;
import com.anthropic.core.http.HttpRequest;
import com.anthropic.core.http.HttpRequestBody;
import com.anthropic.core.http.HttpResponse;
import io.llmlatency.call.CallScope;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reports each attempt of an LLM call. */
final class MeasuredClient implements HttpClient {
  private final HttpClient next;
  private final HttpRecorder recorder;

  private MeasuredClient(HttpClient next, HttpRecorder recorder) {
    this.next = next;
    this.recorder = recorder;
  }

  /** The SDK applies interceptors from the last to the first. */
  static HttpClient around(HttpClient next, HttpRecorder recorder) {
    return next instanceof MeasuredClient later && later.recorder.id().equals(recorder.id())
        ? later
        : new MeasuredClient(next, recorder);
  }

  @Override
  public HttpResponse execute(HttpRequest request, RequestOptions options) {
    HttpExchange exchange = start(request, options, /* blocking= */ true);
    if (exchange == null) {
      return next.execute(withoutControlHeaders(request), options);
    }
    return Download.of(send(request, exchange, sent -> next.execute(sent, options)), exchange);
  }

  @Override
  public CompletableFuture<HttpResponse> executeAsync(HttpRequest request, RequestOptions options) {
    HttpExchange exchange = start(request, options, /* blocking= */ false);
    if (exchange == null) {
      return next.executeAsync(withoutControlHeaders(request), options);
    }
    return send(request, exchange, sent -> next.executeAsync(sent, options))
        .whenComplete(
            (response, failure) -> {
              if (failure != null) {
                exchange.failed(failure);
              }
            })
        .thenApply(response -> Download.of(response, exchange));
  }

  @Override
  public void close() {
    next.close();
  }

  private @Nullable HttpExchange start(
      HttpRequest request, RequestOptions options, boolean blocking) {
    HttpRequestBody body = request.body().orElse(null);
    if (body == null) {
      return null;
    }
    Context sdkCall = SdkInternals.contextOfSpan(options);
    boolean traced = sdkCall != null && Span.fromContext(sdkCall).isRecording();
    // An asynchronous retry comes on a thread where the SDK's span is not current.
    try (Scope unused = sdkCall == null ? Scope.noop() : sdkCall.makeCurrent()) {
      RequestView view = new RequestView(request, options, traced, blocking);
      return recorder.start(view).orElse(null);
    }
  }

  private static <R> R send(
      HttpRequest request, HttpExchange exchange, Function<HttpRequest, R> sender) {
    try (CallScope unused = exchange.makeCurrent()) {
      HttpRequest.Builder measured =
          withoutControlHeaders(request).toBuilder()
              .body(new Upload(request.body().orElseThrow(), exchange));
      exchange.requestHeaders().forEach(measured::putHeader);
      return sender.apply(measured.build());
    } catch (Throwable failure) {
      exchange.failed(failure);
      throw failure;
    }
  }

  private static HttpRequest withoutControlHeaders(HttpRequest request) {
    List<String> names =
        HttpRecorder.headersToStrip(name -> RequestView.first(request.headers(), name));
    return names.isEmpty()
        ? request
        : request.toBuilder().removeAllHeaders(Set.copyOf(names)).build();
  }
}
