package io.llmlatency.jdk;

import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.OutgoingRequest;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** A request that has a body, as the recorder sees it. */
record RequestView(HttpRequest request, HttpClient client) implements OutgoingRequest {
  /** The publishers that hold their bytes, and give them up on the subscribing thread. */
  private static final Set<Class<?>> IN_MEMORY =
      Set.copyOf(
          List.of(
              BodyPublishers.ofString("").getClass(),
              BodyPublishers.ofByteArray(new byte[0]).getClass()));

  private static final boolean TIMEOUT_COVERS_BODY = Runtime.version().feature() >= 26;

  @Override
  public String method() {
    return request.method();
  }

  @Override
  public String host() {
    return request.uri().getHost();
  }

  @Override
  public int port() {
    URI uri = request.uri();
    if (uri.getPort() != -1) {
      return uri.getPort();
    }
    return uri.getScheme().equalsIgnoreCase("https") ? 443 : 80;
  }

  @Override
  public String path() {
    return request.uri().getRawPath();
  }

  @Override
  public @Nullable String header(String name) {
    return Requests.header(request, name);
  }

  @Override
  public boolean peekBody(BodySink sink) {
    BodyPublisher body = request.bodyPublisher().orElseThrow();
    if (!IN_MEMORY.contains(body.getClass())) {
      return body.contentLength() == 0;
    }
    Peek peek = new Peek(sink);
    body.subscribe(peek);
    return peek.complete;
  }

  @Override
  public ClientTimeouts timeouts() {
    Duration limit = request.timeout().orElse(ClientTimeouts.OFF);
    return ClientTimeouts.builder()
        .connect(client.connectTimeout().orElse(ClientTimeouts.OFF))
        .idle(ClientTimeouts.OFF)
        .headers(TIMEOUT_COVERS_BODY ? ClientTimeouts.OFF : limit)
        .total(TIMEOUT_COVERS_BODY ? limit : ClientTimeouts.OFF)
        .build();
  }

  @Override
  public boolean mayBeForwarded() {
    return true;
  }

  private static final class Peek implements Flow.Subscriber<ByteBuffer> {
    private final BodySink sink;
    private boolean complete;

    Peek(BodySink sink) {
      this.sink = sink;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(ByteBuffer buffer) {
      sink.write(buffer);
    }

    @Override
    public void onError(Throwable failure) {}

    @Override
    public void onComplete() {
      complete = true;
    }
  }
}
