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
    ClientRequest stripped = withoutControlHeaders(request);
    if (request.attributes().get(recorder.id()) instanceof GatedCall.Mark earlier) {
      earlier.adopt(guard);
    } else if (RequestView.mayBeLlmCall(recorder, request.method(), request.url())) {
      return Mono.deferContextual(
          context ->
              new GatedCall(guard, recorder, origin(context), request.headers(), stripped, next)
                  .send());
    }
    return next.exchange(stripped);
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
