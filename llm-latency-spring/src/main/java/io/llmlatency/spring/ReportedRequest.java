package io.llmlatency.spring;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reports a reactive request's body as the client takes it, which it does once it is connected. */
final class ReportedRequest extends ClientHttpRequestDecorator {
  /** A socket takes a smaller body at once. */
  private static final long SOCKET_BUFFER_BYTES = 64 << 10;

  private final HttpExchange exchange;
  private final BooleanSupplier answered;

  ReportedRequest(ClientHttpRequest connection, HttpExchange exchange, BooleanSupplier answered) {
    super(connection);
    this.exchange = exchange;
    this.answered = answered;
  }

  /** Shows a buffer's bytes without consuming them. */
  static void forEachPiece(DataBuffer buffer, Consumer<ByteBuffer> action) {
    try (DataBuffer.ByteBufferIterator pieces = buffer.readableByteBuffers()) {
      pieces.forEachRemaining(action);
    }
  }

  @Override
  public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
    if (!(body instanceof Mono<? extends DataBuffer> whole)) {
      return super.writeWith(uploading(upload -> reported(body, upload)));
    }
    // It must stay a Mono, which Reactor Netty sends in one piece with the headers.
    long[] size = {0};
    Mono<? extends DataBuffer> reported =
        whole.doOnNext(
            buffer -> {
              size[0] = buffer.readableByteCount();
              forEachPiece(buffer, exchange.upload(size[0])::write);
            });
    return super.writeWith(reported)
        .doOnSuccess(
            written -> {
              if (size[0] > SOCKET_BUFFER_BYTES && !answered.getAsBoolean()) {
                exchange.requestSent(size[0]); // Or its upload would count as the server's time.
              }
            });
  }

  @Override
  public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
    return super.writeAndFlushWith(
        uploading(upload -> Flux.from(body).map(group -> reported(group, upload))));
  }

  private <T> Flux<T> uploading(Function<BodySink, Flux<T>> body) {
    return Flux.defer(
        () -> {
          BodySink upload = exchange.upload(getHeaders().getContentLength());
          return body.apply(upload).doOnComplete(upload::close);
        });
  }

  private static Flux<DataBuffer> reported(
      Publisher<? extends DataBuffer> buffers, BodySink upload) {
    return Flux.<DataBuffer>from(buffers).doOnNext(buffer -> forEachPiece(buffer, upload::write));
  }
}
