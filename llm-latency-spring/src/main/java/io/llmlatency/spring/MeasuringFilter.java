package io.llmlatency.spring;

import io.llmlatency.call.CallScope;
import io.llmlatency.call.Turn;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpRecorder;
import io.micrometer.observation.Observation;
import org.jspecify.annotations.Nullable;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Reports each subscription to an LLM call of a {@code WebClient}. */
final class MeasuringFilter implements ExchangeFilterFunction {
  /** {@code ObservationThreadLocalAccessor.KEY}, whose class needs a library that may be absent. */
  private static final String OBSERVATION_KEY = "micrometer.observation";

  private final HttpRecorder recorder;
  private final @Nullable HttpGuard guard;

  MeasuringFilter(HttpRecorder recorder, @Nullable HttpGuard guard) {
    this.recorder = recorder;
    this.guard = guard;
  }

  @Override
  public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
    if (!RequestView.mayBeLlmCall(recorder, request.method(), request.url())
        || request.attribute(recorder.id()).isPresent()) {
      return next.exchange(withoutControlHeaders(request));
    }
    ClientRequest marked =
        ClientRequest.from(withoutControlHeaders(request)).attribute(recorder.id(), true).build();
    HttpGuard guard = this.guard;
    if (guard != null) {
      return Mono.deferContextual(
          context ->
              new GuardedCall(guard, recorder, origin(context), request.headers(), marked, next)
                  .send());
    }
    RequestView view = new RequestView(request.method(), request.url(), request.headers(), null);
    return Mono.deferContextual(
        context ->
            recorder
                .start(view, origin(context))
                .map(exchange -> new ReactiveCall(marked, exchange).send(next))
                .orElseGet(() -> next.exchange(marked)));
  }

  /**
   * Reactor carries the caller's observation and turn in its context, and by default on no thread.
   */
  private CallOrigin origin(ContextView context) {
    Observation observation =
        context.<Observation>getOrEmpty(OBSERVATION_KEY).orElse(Observation.NOOP);
    // The client's own observation ends at the headers, so the call goes beside it.
    if (observation.getContextView().getParentObservation() instanceof Observation parent
        && !parent.isNoop()) {
      observation = parent;
    }
    Turn turn = context.getOrDefault(Turn.class, null);
    try (Observation.Scope unused = observation.isNoop() ? null : observation.openScope();
        CallScope unusedToo = turn == null ? null : turn.makeCurrent()) {
      return recorder.captureOrigin();
    }
  }

  private static ClientRequest withoutControlHeaders(ClientRequest request) {
    if (HttpRecorder.headersToStrip(request.headers()::getFirst).isEmpty()) {
      return request;
    }
    return ClientRequest.from(request)
        .headers(
            headers -> {
              headers.clear();
              RequestView.copyForServer(request.headers(), headers);
            })
        .build();
  }
}
