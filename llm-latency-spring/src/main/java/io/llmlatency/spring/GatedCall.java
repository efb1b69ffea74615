package io.llmlatency.spring;

import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueuedException;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * One request of a {@code WebClient} that may be an LLM call.
 *
 * <p>A filter cannot see the client's codecs, and a value may not survive being encoded twice. So
 * any guard decides, and measuring starts, when the client has encoded the body and has yet to send
 * a byte. A request that is refused, or goes to another path, is cancelled at that point.
 */
final class GatedCall {
  private final Mark mark = new Mark();
  private final HttpRecorder recorder;
  private final CallOrigin origin;
  private final HttpHeaders callersHeaders;
  private final ClientRequest request;
  private final ExchangeFunction next;

  private final Sinks.One<Mono<ClientResponse>> replacement = Sinks.one();
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile @Nullable ReactiveCall call;
  private volatile byte @Nullable [] divertedBody;
  private volatile Function<ClientResponse, Mono<ClientResponse>> onAnswer = Mono::just;

  /**
   * The attribute by which a later filter leaves a request to this one, and hands over its guard. A
   * pooled connection may keep it, so it does not lead to the call.
   */
  static final class Mark {
    private volatile @Nullable HttpGuard guard;

    void adopt(@Nullable HttpGuard later) {
      if (guard == null) {
        guard = later;
      }
    }
  }

  /**
   * @param callersHeaders the request's headers, with the control headers that it has lost
   */
  GatedCall(
      @Nullable HttpGuard guard,
      HttpRecorder recorder,
      CallOrigin origin,
      HttpHeaders callersHeaders,
      ClientRequest request,
      ExchangeFunction next) {
    mark.adopt(guard);
    this.recorder = recorder;
    this.origin = origin;
    this.callersHeaders = callersHeaders;
    this.request = ClientRequest.from(request).attribute(recorder.id(), mark).build();
    this.next = next;
  }

  Mono<ClientResponse> send() {
    origin.dispatched();
    ClientRequest gated =
        ClientRequest.from(request)
            .body((connection, codecs) -> request.body().insert(new Gate(connection), codecs))
            .build();
    Mono<ClientResponse> sent =
        Mono.defer(() -> next.exchange(gated))
            .map(response -> measured().map(it -> it.received(response)).orElse(response))
            .doOnError(failure -> measured().ifPresent(it -> it.failed(failure)))
            .doOnCancel(this::cancelled);
    return Mono.firstWithSignal(replacement.asMono(), sent.map(Mono::just))
        .flatMap(it -> it)
        .flatMap(response -> onAnswer.apply(response));
  }

  /** Starts measuring without the body, unless that has begun. */
  private Optional<ReactiveCall> measured() {
    if (started.compareAndSet(false, true)) {
      measure(view(request.url(), callersHeaders, null));
    }
    return Optional.ofNullable(call);
  }

  private void measure(RequestView view) {
    call = recorder.start(view, origin).map(it -> new ReactiveCall(request, it)).orElse(null);
  }

  private void cancelled() {
    if (started.compareAndSet(false, true)) {
      byte[] content = UnsentBody.contentOf(request.body()).orElse(null);
      Consumer<BodySink> body = content == null ? null : sink -> sink.write(content);
      recorder.cancelledBeforeStart(view(request.url(), callersHeaders, body), origin);
    } else {
      Optional.ofNullable(call).ifPresent(ReactiveCall::cancelled);
    }
  }

  private RequestView view(URI url, HttpHeaders headers, @Nullable Consumer<BodySink> body) {
    return new RequestView(request.method(), url, headers, body) {
      @Override
      public boolean connectingSinceOrigin() {
        return true;
      }
    };
  }

  private Mono<ClientResponse> again(ClientRequest original) {
    return new GatedCall(mark.guard, recorder, origin, callersHeaders, original, next).send();
  }

  private Mono<Void> replaceWith(Mono<ClientResponse> response) {
    replacement.emitValue(response, Sinks.EmitFailureHandler.FAIL_FAST);
    return Mono.never();
  }

  /** Stands before the connection. The client makes another if it sends the request again. */
  private final class Gate extends ClientHttpRequestDecorator {
    private final Set<String> fromFilters = new HashSet<>();

    Gate(ClientHttpRequest connection) {
      super(connection);
      connection.getHeaders().forEach((name, values) -> fromFilters.add(name));
    }

    @Override
    public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
      if (!(body instanceof Mono<? extends DataBuffer> whole)) {
        return onward().writeWith(body);
      }
      return whole
          .map(this::decide)
          .switchIfEmpty(Mono.fromSupplier(() -> onward().writeWith(Mono.empty())))
          .flatMap(writing -> writing);
    }

    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
      return onward().writeAndFlushWith(body);
    }

    @Override
    public Mono<Void> setComplete() {
      started.set(true); // With no body, it is no LLM call.
      return super.setComplete();
    }

    private ClientHttpRequest onward() {
      return measured().map(it -> it.upload(getDelegate())).orElse(getDelegate());
    }

    private Mono<Void> decide(DataBuffer body) {
      if (started.compareAndSet(false, true)) {
        Decision decision = new Decision(body);
        try {
          HttpGuard guard = mark.guard;
          ClientRequest moved =
              (guard == null ? decision.send() : guard.route(recorder, decision.view, decision))
                  .orElse(null);
          if (moved != null) {
            DataBufferUtils.release(body);
            return replaceWith(decision.sendElsewhere(moved));
          }
        } catch (IOException | QueuedException notSent) {
          DataBufferUtils.release(body);
          return replaceWith(Mono.error(notSent));
        }
      }
      byte[] diverted = divertedBody;
      if (diverted == null) {
        return onward().writeWith(Mono.just(body));
      }
      DataBufferUtils.release(body);
      RequestView.correctLength(getHeaders(), diverted);
      return onward().writeWith(Mono.fromSupplier(() -> bufferFactory().wrap(diverted)));
    }

    /** Starts measuring, and returns the request to send instead if this one cannot serve. */
    private final class Decision implements HttpGuard.Sender<Optional<ClientRequest>> {
      private final HttpHeaders headers = new HttpHeaders();
      private final DataBuffer unchanged;
      private final RequestView view;
      private Optional<HttpExchange> elsewhere = Optional.empty();

      Decision(DataBuffer body) {
        this.unchanged = body;
        callersHeaders.forEach(headers::put);
        getHeaders().forEach(headers::put); // A codec or a signer may have added some.
        view = view(request.url(), headers, sink -> ReactiveCall.forEachPiece(body, sink::write));
      }

      @Override
      public Optional<ClientRequest> send() {
        measure(view);
        return Optional.empty();
      }

      @Override
      public Optional<ClientRequest> divert(String path, byte[] body, IntPredicate turnedDown) {
        ClientRequest original = encoded(request.url(), copyOfBody());
        onAnswer =
            response ->
                turnedDown.test(response.statusCode().value())
                    ? response
                        .releaseBody()
                        .onErrorComplete()
                        .then(Mono.defer(() -> again(original)))
                    : Mono.just(response);
        URI url = RequestView.withPath(request.url(), path);
        RequestView diverted = view(url, headers, sink -> sink.write(body));
        if (path.equals(view.path())) {
          divertedBody = body;
          measure(diverted);
          return Optional.empty();
        }
        elsewhere = recorder.start(diverted, origin);
        return Optional.of(encoded(url, body));
      }

      @Override
      public Optional<HttpExchange> startRefused() {
        return recorder.start(view, origin);
      }

      private byte[] copyOfBody() {
        ByteBuffer copy = ByteBuffer.allocate(unchanged.readableByteCount());
        ReactiveCall.forEachPiece(unchanged, copy::put);
        return copy.array();
      }

      private ClientRequest encoded(URI url, byte[] body) {
        return ClientRequest.from(request)
            .url(url)
            .headers(this::addCodecsHeaders)
            .headers(all -> RequestView.correctLength(all, body))
            .body(
                (out, codecs) ->
                    out.writeWith(Mono.fromSupplier(() -> out.bufferFactory().wrap(body))))
            .build();
      }

      /** Later filters will add theirs again. */
      private void addCodecsHeaders(HttpHeaders all) {
        getHeaders()
            .forEach(
                (name, values) -> {
                  if (!fromFilters.contains(name)) {
                    all.put(name, values);
                  }
                });
      }

      Mono<ClientResponse> sendElsewhere(ClientRequest moved) {
        return elsewhere
            .map(exchange -> new ReactiveCall(moved, exchange).send(next))
            .orElseGet(() -> Mono.defer(() -> next.exchange(moved)));
      }
    }
  }
}
