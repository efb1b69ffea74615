package io.llmlatency.spring;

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
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.reactive.function.BodyInserter;
import org.springframework.web.reactive.function.client.ClientRequest;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A {@code WebClient} request that has been written to memory instead of a connection. */
final class MemoryRequest extends AbstractClientHttpRequest {
  private final ClientRequest request;
  private byte[] body = {};

  MemoryRequest(ClientRequest request) {
    this.request = request;
    request.headers().forEach(getHeaders()::addAll);
  }

  byte[] body() {
    return body;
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
    throw new IllegalStateException("This request has no connection");
  }

  @Override
  protected void applyHeaders() {}

  @Override
  protected void applyCookies() {}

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
