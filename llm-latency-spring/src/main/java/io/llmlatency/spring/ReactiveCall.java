package io.llmlatency.spring;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.function.Function;
import org.reactivestreams.FlowAdapters;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Sends one LLM call of a {@code WebClient}, and reports it. */
final class ReactiveCall {
  /** A socket takes a smaller body at once. */
  private static final long SOCKET_BUFFER_BYTES = 64 << 10;

  private final ClientRequest request;
  private final HttpExchange exchange;
  private volatile boolean uploadStarted;
  private volatile boolean answered;

  ReactiveCall(ClientRequest request, HttpExchange exchange) {
    this.request = request;
    this.exchange = exchange;
  }

  Mono<ClientResponse> send(ExchangeFunction next) {
    ClientRequest measured =
        ClientRequest.from(request)
            .headers(headers -> exchange.requestHeaders().forEach(headers::set))
            .body((connection, codecs) -> request.body().insert(new Upload(connection), codecs))
            .build();
    return Mono.defer(() -> next.exchange(measured))
        .map(this::received)
        .doOnError(this::failed)
        .doOnCancel(this::cancelled);
  }

  /** Returns where to write the body of a request that did not pass through {@link #send}. */
  ClientHttpRequest upload(ClientHttpRequest connection) {
    exchange.requestHeaders().forEach(connection.getHeaders()::set);
    return new Upload(connection);
  }

  void failed(Throwable failure) {
    showBodyIfUnsent();
    exchange.failed(failure);
  }

  void cancelled() {
    if (!answered) { // After the headers, it is the body's subscriber who cancels.
      showBodyIfUnsent();
      exchange.closed();
    }
  }

  ClientResponse received(ClientResponse response) {
    answered = true;
    exchange.responseStarted(
        response.statusCode().value(), response.headers().asHttpHeaders()::getFirst);
    return response.mutate().body(this::download).build();
  }

  /** The context must reach the source, since it says how to release a discarded buffer. */
  private Flux<DataBuffer> download(Flux<DataBuffer> body) {
    return Flux.deferContextual(
        context -> {
          Flow.Publisher<DataBuffer> source =
              FlowAdapters.toFlowPublisher(body.contextWrite(context));
          Flow.Publisher<DataBuffer> tapped =
              caller -> source.subscribe(exchange.tap(caller, ReactiveCall::forEachPiece));
          return FlowAdapters.toPublisher(tapped);
        });
  }

  private void showBodyIfUnsent() {
    if (!uploadStarted) {
      UnsentBody.show(request.body(), exchange);
    }
  }

  /** Shows a buffer's bytes without consuming them. */
  static void forEachPiece(DataBuffer buffer, Consumer<ByteBuffer> action) {
    try (DataBuffer.ByteBufferIterator pieces = buffer.readableByteBuffers()) {
      pieces.forEachRemaining(action);
    }
  }

  /** Reports the request's body as the client takes it, which it does once it is connected. */
  private final class Upload extends ClientHttpRequestDecorator {
    private volatile long wholeSize;

    Upload(ClientHttpRequest connection) {
      super(connection);
    }

    @Override
    public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
      if (!(body instanceof Mono<? extends DataBuffer> whole)) {
        return super.writeWith(inPieces(sink -> tee(body, sink)));
      }
      // It must stay a Mono, which Reactor Netty sends in one piece with the headers.
      return super.writeWith(whole.doOnNext(this::wholeTaken))
          .doOnSuccess(written -> wholeWritten());
    }

    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
      return super.writeAndFlushWith(
          inPieces(sink -> Flux.from(body).map(part -> tee(part, sink))));
    }

    /** An empty body shows that this is no LLM call. */
    @Override
    public Mono<Void> setComplete() {
      start(0).close();
      return super.setComplete();
    }

    private void wholeTaken(DataBuffer body) {
      wholeSize = body.readableByteCount();
      forEachPiece(body, start(wholeSize)::write);
    }

    private void wholeWritten() {
      if (wholeSize > SOCKET_BUFFER_BYTES && !answered) {
        exchange.requestSent(wholeSize); // Or its upload would count as the server's time.
      }
    }

    private <T> Flux<T> inPieces(Function<BodySink, Flux<T>> body) {
      return Flux.defer(
          () -> {
            BodySink sink = start(getHeaders().getContentLength());
            return body.apply(sink).doOnComplete(sink::close);
          });
    }

    private BodySink start(long length) {
      uploadStarted = true;
      return exchange.upload(length);
    }

    private Flux<DataBuffer> tee(Publisher<? extends DataBuffer> buffers, BodySink sink) {
      return Flux.<DataBuffer>from(buffers).doOnNext(buffer -> forEachPiece(buffer, sink::write));
    }
  }
}
