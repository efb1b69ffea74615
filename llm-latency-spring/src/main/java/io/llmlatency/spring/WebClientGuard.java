package io.llmlatency.spring;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Opener;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.guard.QueuedException;
import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscriber;
import org.springframework.http.codec.ClientCodecConfigurer;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.web.reactive.function.client.ClientRequest;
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
  private final QueueGuard guard;
  private final HttpRecorder recorder;
  private final @Nullable String fallbackModel;

  private WebClientGuard(QueueGuard guard, @Nullable String fallbackModel) {
    this.guard = guard;
    this.recorder = guard.latency().http();
    this.fallbackModel = fallbackModel;
  }

  /**
   * Returns an instance.
   *
   * @param fallbackModel the model on the same server to divert to, or null for no fallback
   */
  public static WebClientGuard create(QueueGuard guard, @Nullable String fallbackModel) {
    if (fallbackModel != null && fallbackModel.isBlank()) {
      throw new IllegalArgumentException("fallbackModel must not be blank");
    }
    return new WebClientGuard(requireNonNull(guard, "guard"), fallbackModel);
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
        RequestView.mayBeLlmCall(recorder, request.method(), request.url())
            ? BufferedRequest.write(request, writers).flatMap(written -> route(written, next))
            : next.exchange(request);
  }

  private Mono<ClientResponse> route(BufferedRequest request, ExchangeFunction next) {
    CallRequest call = recorder.describe(request.view()).orElse(null);
    if (call == null) {
      return next.exchange(request.unchanged());
    }
    // The call must start inside the guard's decision, and it starts when it is subscribed to.
    return Mono.fromDirect(
        caller -> {
          Opener<Boolean, IOException> primary = () -> send(request.unchanged(), next, caller);
          String model = fallbackModel;
          try {
            if (model == null) {
              guard.route(call, primary);
            } else {
              guard.route(call, primary, queued -> send(request.withModel(model), next, caller));
            }
          } catch (IOException | QueuedException notSent) {
            Operators.error(caller, notSent);
          }
        });
  }

  private static boolean send(
      ClientRequest request, ExchangeFunction next, Subscriber<? super ClientResponse> caller) {
    Mono.defer(() -> next.exchange(request)).subscribe(caller);
    return true;
  }
}
