package io.llmlatency.spring;

import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import io.micrometer.observation.Observation;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import org.reactivestreams.FlowAdapters;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Reports each subscription to an LLM call of a {@code WebClient}. */
final class MeasuringFilter implements ExchangeFilterFunction {
  /** {@code ObservationThreadLocalAccessor.KEY}, whose class needs a library that may be absent. */
  private static final String OBSERVATION_KEY = "micrometer.observation";

  private final HttpRecorder recorder;

  MeasuringFilter(HttpRecorder recorder) {
    this.recorder = recorder;
  }

  @Override
  public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
    if (!RequestView.mayBeLlmCall(recorder, request.method(), request.url())
        || request.attribute(recorder.id()).isPresent()) {
      return next.exchange(withoutControlHeaders(request));
    }
    RequestView view = new RequestView(request.method(), request.url(), request.headers(), null);
    return Mono.deferContextual(
        context ->
            recorder
                .start(view, origin(context))
                .map(exchange -> measure(withoutControlHeaders(request), next, exchange))
                .orElseGet(() -> next.exchange(withoutControlHeaders(request))));
  }

  /** Reactor carries the caller's observation in its context, and by default on no thread. */
  private CallOrigin origin(ContextView context) {
    Observation observation =
        context.<Observation>getOrEmpty(OBSERVATION_KEY).orElse(Observation.NOOP);
    // The client's own observation ends at the headers, so the call goes beside it.
    if (observation.getContextView().getParentObservation() instanceof Observation parent
        && !parent.isNoop()) {
      observation = parent;
    }
    try (Observation.Scope unused = observation.isNoop() ? null : observation.openScope()) {
      return recorder.captureOrigin();
    }
  }

  private Mono<ClientResponse> measure(
      ClientRequest request, ExchangeFunction next, HttpExchange exchange) {
    AtomicBoolean answered = new AtomicBoolean();
    ClientRequest measured =
        ClientRequest.from(request)
            .attribute(recorder.id(), true)
            .headers(headers -> exchange.requestHeaders().forEach(headers::set))
            .body(
                (connection, codecs) ->
                    request
                        .body()
                        .insert(new ReportedRequest(connection, exchange, answered::get), codecs))
            .build();
    return Mono.defer(() -> next.exchange(measured))
        .map(
            response -> {
              answered.set(true);
              exchange.responseStarted(
                  response.statusCode().value(), response.headers().asHttpHeaders()::getFirst);
              return response.mutate().body(body -> reported(body, exchange)).build();
            })
        .doOnError(exchange::failed)
        .doOnCancel(
            () -> {
              if (!answered.get()) {
                exchange.closed(); // After the headers, it is the body's subscriber who cancels.
              }
            });
  }

  /** The context must reach the source, since it says how to release a discarded buffer. */
  private static Flux<DataBuffer> reported(Flux<DataBuffer> body, HttpExchange exchange) {
    return Flux.deferContextual(
        context -> {
          Flow.Publisher<DataBuffer> source =
              FlowAdapters.toFlowPublisher(body.contextWrite(context));
          Flow.Publisher<DataBuffer> tapped =
              caller -> source.subscribe(exchange.tap(caller, ReportedRequest::forEachPiece));
          return FlowAdapters.toPublisher(tapped);
        });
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
