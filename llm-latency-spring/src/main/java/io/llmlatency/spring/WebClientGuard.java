package io.llmlatency.spring;

import static java.util.Objects.requireNonNull;

import io.llmlatency.guard.QueueGuard;
import io.llmlatency.guard.QueuedException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.http.codec.ClientCodecConfigurer;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/**
 * Applies a {@link QueueGuard} to the LLM calls of a {@code WebClient}, whose bodies it holds in
 * memory. Other requests pass through. Thread-safe.
 *
 * <p>With no fallback, a call that is kept away fails at once with a {@link QueuedException}.
 */
public final class WebClientGuard {
  private final GuardedRoute route;

  private WebClientGuard(GuardedRoute route) {
    this.route = route;
  }

  /**
   * Returns an instance.
   *
   * @param fallbackModel the model on the same server to divert to, or null for no fallback
   */
  public static WebClientGuard create(QueueGuard guard, @Nullable String fallbackModel) {
    return new WebClientGuard(new GuardedRoute(guard, fallbackModel));
  }

  /**
   * Returns a filter, to be added just before that of {@link WebClientLatency}.
   *
   * @param client the client's builder, whose codecs write a body before the guard decides on it
   */
  public ExchangeFilterFunction filter(WebClient.Builder client) {
    // A builder shows its codecs only to a configurer, and only when it builds.
    AtomicReference<ClientCodecConfigurer> codecs =
        new AtomicReference<>(ClientCodecConfigurer.create());
    client.clone().codecs(codecs::set).build();
    List<HttpMessageWriter<?>> writers = requireNonNull(codecs.get()).getWriters();
    return (request, next) ->
        route.mayApplyTo(request.method(), request.url())
            ? BufferedRequest.write(request, writers).flatMap(written -> send(written, next))
            : next.exchange(request);
  }

  /** The call must start inside the guard's decision, and it starts when it is subscribed to. */
  private Mono<ClientResponse> send(BufferedRequest request, ExchangeFunction next) {
    return Mono.fromDirect(
        caller -> {
          GuardedRoute.Sender<Boolean> subscribe =
              (url, body) -> {
                Mono.defer(() -> next.exchange(request.sending(url, body))).subscribe(caller);
                return true;
              };
          try {
            route.send(request.getURI(), request.getHeaders(), request.body(), subscribe);
          } catch (IOException | QueuedException notSent) {
            Operators.error(caller, notSent);
          }
        });
  }
}
