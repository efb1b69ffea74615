package io.llmlatency.spring;

import io.llmlatency.guard.QueuedException;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.AbstractClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.reactive.function.BodyInserter;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/** A {@code WebClient} request that has been written to memory instead of a connection. */
final class BufferedRequest extends AbstractClientHttpRequest {
  private final ClientRequest request;
  private byte[] body = {};

  BufferedRequest(ClientRequest request) {
    this.request = request;
    request.headers().forEach(getHeaders()::addAll);
  }

  static Mono<BufferedRequest> write(ClientRequest request, List<HttpMessageWriter<?>> writers) {
    return Mono.defer(
        () -> {
          BufferedRequest buffered = new BufferedRequest(request);
          return request.body().insert(buffered, new Codecs(writers)).thenReturn(buffered);
        });
  }

  byte[] body() {
    return body;
  }

  /** The call must start inside the guard's decision, and it starts when it is subscribed to. */
  Mono<ClientResponse> send(GuardedRoute route, ExchangeFunction next) {
    return Mono.fromDirect(
        caller -> {
          GuardedRoute.Sender<Boolean> subscribe =
              (url, bytes) -> {
                Mono.defer(() -> next.exchange(sending(url, bytes))).subscribe(caller);
                return true;
              };
          try {
            route.send(getURI(), getHeaders(), body, subscribe);
          } catch (IOException | QueuedException notSent) {
            Operators.error(caller, notSent);
          }
        });
  }

  private ClientRequest sending(URI url, byte[] bytes) {
    return ClientRequest.from(request)
        .url(url)
        .headers(
            headers -> {
              getHeaders().forEach(headers::put); // The codec has added the content's type.
              headers.setContentLength(bytes.length);
            })
        .body(new Bytes(bytes))
        .build();
  }

  @Override
  public Mono<Void> writeWith(Publisher<? extends DataBuffer> buffers) {
    return DataBufferUtils.join(buffers)
        .doOnNext(
            whole -> {
              body = new byte[whole.readableByteCount()];
              whole.read(body);
              DataBufferUtils.release(whole);
            })
        .then();
  }

  @Override
  public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> groups) {
    return writeWith(Flux.<DataBuffer>concat(groups));
  }

  @Override
  public Mono<Void> setComplete() {
    return Mono.empty();
  }

  @Override
  public DataBufferFactory bufferFactory() {
    return DefaultDataBufferFactory.sharedInstance;
  }

  @Override
  public HttpMethod getMethod() {
    return request.method();
  }

  @Override
  public URI getURI() {
    return request.url();
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // The signature is Spring's.
  public <T> T getNativeRequest() {
    throw new IllegalStateException("A guarded request is written before it has a connection");
  }

  @Override
  protected void applyHeaders() {}

  @Override
  protected void applyCookies() {}

  /** A body that is known before it is sent. */
  static final class Bytes implements BodyInserter<byte[], ClientHttpRequest> {
    final byte[] content;

    private Bytes(byte[] content) {
      this.content = content;
    }

    @Override
    public Mono<Void> insert(ClientHttpRequest out, BodyInserter.Context codecs) {
      return out.writeWith(Mono.fromSupplier(() -> out.bufferFactory().wrap(content)));
    }
  }

  record Codecs(List<HttpMessageWriter<?>> messageWriters) implements BodyInserter.Context {
    @Override
    public Optional<ServerHttpRequest> serverRequest() {
      return Optional.empty();
    }

    @Override
    public Map<String, Object> hints() {
      return Map.of();
    }
  }
}
