package io.llmlatency.spring;

import io.llmlatency.call.CallScope;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.AbstractClientHttpRequest;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.util.FastByteArrayOutputStream;

/** A blocking request that is passed on to the real one once its headers and body are known. */
final class MeasuredRequest extends AbstractClientHttpRequest
    implements StreamingHttpOutputMessage {
  private static final AtomicBoolean WARNED_OF_HIDDEN_GUARD = new AtomicBoolean();

  private final ClientHttpRequestFactory factory;
  private final HttpRecorder recorder;
  private final @Nullable HttpGuard guard;
  private ClientHttpRequest request;
  private @Nullable FastByteArrayOutputStream buffer;
  private @Nullable Body body;
  private @Nullable CallOrigin origin;

  /** The attribute by which an inner adapter leaves a request to this one. */
  private record Measured(boolean guarded) {}

  MeasuredRequest(
      ClientHttpRequestFactory factory,
      ClientHttpRequest request,
      HttpRecorder recorder,
      @Nullable HttpGuard guard) {
    this.factory = factory;
    this.request = request;
    this.recorder = recorder;
    // A wrapper that changes the path leaves both adapters in place, and this one measures.
    this.guard =
        guard == null
                && request instanceof MeasuredRequest inner
                && inner.recorder.id().equals(recorder.id())
            ? inner.guard
            : guard;
    // Converters and initializers must see, and may replace, the headers that a factory has set.
    request.getHeaders().forEach(getHeaders()::addAll);
  }

  @Override
  public HttpMethod getMethod() {
    return request.getMethod();
  }

  @Override
  public URI getURI() {
    return request.getURI();
  }

  @Override
  public void setBody(Body body) {
    assertNotExecuted();
    this.body = body;
  }

  /** Spring's own requests hold such a body in memory too. */
  @Override
  protected OutputStream getBodyInternal(HttpHeaders headers) {
    if (buffer == null) {
      buffer = new FastByteArrayOutputStream(1024);
      body = buffer::writeTo;
    }
    return buffer;
  }

  @Override
  protected ClientHttpResponse executeInternal(HttpHeaders headers) throws IOException {
    Body content = body;
    if (content == null || !RequestView.mayBeLlmCall(recorder, getMethod(), getURI())) {
      passOn(headers);
      return send(content);
    }
    HttpGuard guard = this.guard;
    if (getAttributes().get(recorder.id()) instanceof Measured outer) {
      if (guard != null && !outer.guarded() && !WARNED_OF_HIDDEN_GUARD.getAndSet(true)) {
        System.getLogger("io.llmlatency")
            .log(
                System.Logger.Level.WARNING,
                "A guard does not apply, since a wrapping request factory hides it from the adapter that measures its calls. Give the guard to the outer adapter, or in Spring Boot set llm-latency.guard.");
      }
      passOn(headers);
      return send(content);
    } else if (guard == null || !mayBeHeld(headers, content)) {
      return measure(headers, content);
    }
    Body written = HeldBody.write(content);
    if (!(written instanceof HeldBody held)) {
      return measure(headers, written);
    }
    Optional<ClientHttpResponse> answer;
    do {
      answer = guard.route(recorder, view(headers, held), new Sender(headers, held));
    } while (answer.isEmpty());
    return answer.get();
  }

  /** A body of unknown length shows that it is too large only as it is written. */
  private boolean mayBeHeld(HttpHeaders headers, Body content) {
    return (buffer == null ? content.repeatable() : buffer.size() <= HttpGuard.MAX_BODY_BYTES)
        && headers.getContentLength() <= HttpGuard.MAX_BODY_BYTES
        && recorder.describe(view(headers, content)).isPresent();
  }

  private void passOn(HttpHeaders headers) {
    request.getHeaders().clear();
    RequestView.copyForServer(headers, request.getHeaders());
    request.getAttributes().putAll(getAttributes());
  }

  private ClientHttpResponse measure(HttpHeaders headers, Body content) throws IOException {
    passOn(headers);
    if (origin == null) {
      origin = recorder.captureOrigin();
    }
    HttpExchange exchange = recorder.start(view(headers, content), origin).orElse(null);
    if (exchange == null) {
      return send(content);
    }
    request.getAttributes().put(recorder.id(), new Measured(guard != null));
    exchange.requestHeaders().forEach(request.getHeaders()::set);
    ReportedBody reported = new ReportedBody(content, headers.getContentLength(), exchange);
    try (CallScope unused = exchange.makeCurrent()) {
      return new MeasuredResponse(send(reported), exchange);
    } catch (Throwable failure) {
      reported.release(); // First, so that a late writer does not report as well.
      if (!reported.started) {
        UnsentBody.show(content, exchange);
      }
      exchange.failed(failure);
      throw failure;
    } finally {
      reported.release();
    }
  }

  private RequestView view(HttpHeaders headers, Body content) {
    return new RequestView(
        getMethod(),
        getURI(),
        headers,
        content instanceof HeldBody held ? sink -> sink.write(held.bytes) : null);
  }

  private ClientHttpResponse send(@Nullable Body content) throws IOException {
    if (content != null && request instanceof StreamingHttpOutputMessage streaming) {
      streaming.setBody(content);
    } else if (content != null) {
      content.writeTo(request.getBody());
    }
    return request.execute();
  }

  /** Gives no response if the fallback was turned down. */
  private final class Sender implements HttpGuard.Sender<Optional<ClientHttpResponse>> {
    private final HttpHeaders headers;
    private final HeldBody held;

    Sender(HttpHeaders headers, HeldBody held) {
      this.headers = headers;
      this.held = held;
    }

    @Override
    public Optional<ClientHttpResponse> send() throws IOException {
      return Optional.of(measure(headers, held));
    }

    @Override
    public Optional<ClientHttpResponse> divert(String path, byte[] content, IntPredicate turnedDown)
        throws IOException {
      URI original = getURI();
      if (!path.equals(original.getRawPath())) {
        request = factory.createRequest(RequestView.withPath(original, path), getMethod());
      }
      RequestView.correctLength(headers, content);
      ClientHttpResponse response = measure(headers, new HeldBody(content));
      if (!turnedDown.test(response.getStatusCode().value())) {
        return Optional.of(response);
      }
      response.close();
      request = factory.createRequest(original, getMethod());
      RequestView.correctLength(headers, held.bytes);
      return Optional.empty();
    }

    @Override
    public Optional<HttpExchange> startRefused() {
      return recorder.start(view(headers, held));
    }
  }

  /** The client writes this once it is connected, and again if it retries. */
  private static final class ReportedBody implements Body {
    private final Body body;
    private final long length;
    private volatile @Nullable HttpExchange exchange;
    private volatile boolean started;

    ReportedBody(Body body, long length, HttpExchange exchange) {
      this.body = body;
      this.length = length;
      this.exchange = exchange;
    }

    /** The connection keeps this body, which must not keep a dropped call from being collected. */
    void release() {
      exchange = null;
    }

    @Override
    public void writeTo(OutputStream connection) throws IOException {
      started = true;
      HttpExchange current = exchange;
      if (current == null) {
        body.writeTo(connection);
        return;
      }
      BodySink upload = current.upload(length);
      body.writeTo(upload.tee(connection));
      upload.close();
    }

    @Override
    public boolean repeatable() {
      return body.repeatable();
    }
  }
}
