package io.llmlatency.jdk;

import static java.util.Objects.requireNonNull;

import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.PushPromiseHandler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Measures each request that is an LLM call. */
final class MeasuredClient extends ForwardingClient {
  private final HttpRecorder recorder;

  private MeasuredClient(HttpClient client, HttpRecorder recorder) {
    super(client);
    this.recorder = recorder;
  }

  static HttpClient around(HttpClient client, HttpRecorder recorder) {
    return client instanceof MeasuredClient earlier && earlier.recorder.id().equals(recorder.id())
        ? new MeasuredClient(earlier.client, recorder)
        : new MeasuredClient(client, recorder);
  }

  @Override
  public <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> handler)
      throws IOException, InterruptedException {
    requireNonNull(handler);
    MeasuredRequest measured = start(request);
    return measured == null
        ? client.send(withoutControlHeaders(request), handler)
        : measured.send(client, handler);
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler) {
    return sendThrough(client::sendAsync, request, handler);
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler, PushPromiseHandler<T> pushHandler) {
    return sendThrough((sent, body) -> client.sendAsync(sent, body, pushHandler), request, handler);
  }

  private <T> CompletableFuture<HttpResponse<T>> sendThrough(
      MeasuredRequest.AsyncSender<T> sender, HttpRequest request, BodyHandler<T> handler) {
    requireNonNull(handler);
    MeasuredRequest measured = start(request);
    return measured == null
        ? sender.send(withoutControlHeaders(request), handler)
        : measured.sendAsync(sender, handler);
  }

  private @Nullable MeasuredRequest start(HttpRequest request) {
    if (request.bodyPublisher().isEmpty()) {
      return null;
    }
    RequestView view = new RequestView(request, client);
    return recorder
        .start(view)
        .map(exchange -> new MeasuredRequest(exchange, request))
        .orElse(null);
  }

  private static HttpRequest withoutControlHeaders(HttpRequest request) {
    List<String> names = Requests.controlHeaders(request);
    return names.isEmpty() ? request : Requests.without(request, names).build();
  }
}
