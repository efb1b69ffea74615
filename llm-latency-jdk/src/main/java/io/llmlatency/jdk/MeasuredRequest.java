package io.llmlatency.jdk;

import static java.util.Objects.requireNonNullElse;

import io.llmlatency.call.CallScope;
import io.llmlatency.http.HttpExchange;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Sends one LLM call, and reports it. */
final class MeasuredRequest {
  private final HttpExchange exchange;
  private final HttpRequest original;

  /** Completes once the client has returned a response. */
  private final CompletableFuture<@Nullable Void> answered = new CompletableFuture<>();

  /** One of the client's {@code sendAsync} methods. */
  interface AsyncSender<T> {
    CompletableFuture<HttpResponse<T>> send(HttpRequest request, BodyHandler<T> handler);
  }

  MeasuredRequest(HttpExchange exchange, HttpRequest original) {
    this.exchange = exchange;
    this.original = original;
  }

  <T> HttpResponse<T> send(HttpClient client, BodyHandler<T> handler)
      throws IOException, InterruptedException {
    try (CallScope unused = exchange.makeCurrent()) {
      return forCaller(client.send(requestToSend(), measured(handler)));
    } catch (Throwable failure) {
      exchange.failed(failure);
      throw failure;
    }
  }

  <T> CompletableFuture<HttpResponse<T>> sendAsync(AsyncSender<T> sender, BodyHandler<T> handler) {
    CompletableFuture<HttpResponse<T>> sent;
    try (CallScope unused = exchange.makeCurrent()) {
      sent = sender.send(requestToSend(), measured(handler));
    } catch (Throwable failure) {
      exchange.failed(failure);
      throw failure;
    }
    CompletableFuture<HttpResponse<T>> result = new AbortingFuture<>(() -> abort(sent));
    CompletableFuture<?> unused =
        sent.whenComplete(
            (response, failure) -> {
              if (failure == null) {
                result.complete(forCaller(response));
              } else {
                boolean wrapped = failure instanceof CompletionException;
                exchange.failed(
                    wrapped ? requireNonNullElse(failure.getCause(), failure) : failure);
                result.completeExceptionally(failure);
              }
            });
    return result;
  }

  /** Once the client's future is done, only one derived from it can still abort the body. */
  private void abort(CompletableFuture<?> sent) {
    exchange.closed();
    (sent.isDone() ? sent.newIncompleteFuture() : sent).cancel(true);
  }

  private HttpRequest requestToSend() {
    Upload upload = new Upload(original.bodyPublisher().orElseThrow(), exchange);
    HttpRequest.Builder request =
        Requests.without(original, Requests.controlHeaders(original))
            .method(original.method(), upload);
    exchange.requestHeaders().forEach(request::header);
    return request.build();
  }

  private <T> BodyHandler<T> measured(BodyHandler<T> handler) {
    return head -> {
      exchange.responseStarted(
          head.statusCode(), name -> head.headers().firstValue(name).orElse(null));
      BodySubscriber<T> subscriber = handler.apply(head);
      return new Download<>(subscriber, exchange, this::bodyFailed);
    };
  }

  /**
   * The body reports an interrupted {@code send} as a broken connection, and only the exception
   * from {@code send} shows the real cause. So this waits until {@code send} has returned.
   */
  private void bodyFailed(Throwable failure) {
    CompletableFuture<?> unused = answered.thenRun(() -> exchange.failed(failure));
  }

  private <T> HttpResponse<T> forCaller(HttpResponse<T> response) {
    answered.complete(null);
    return new CallersResponse<>(
        response, callersRequest(response), DroppedBodies.watch(response.body(), exchange));
  }

  /** Returns the request as the caller made it, so that it is a new call if it is sent again. */
  private HttpRequest callersRequest(HttpResponse<?> response) {
    if (response.previousResponse().isEmpty()) {
      return original;
    }
    HttpRequest last = response.request();
    HttpRequest.Builder request = Requests.without(last, exchange.requestHeaders().keySet());
    if (last.bodyPublisher().orElse(null) instanceof Upload) {
      request.method(last.method(), original.bodyPublisher().orElseThrow());
    }
    return request.build();
  }
}
