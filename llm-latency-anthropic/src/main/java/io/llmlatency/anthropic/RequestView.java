package io.llmlatency.anthropic;

import com.anthropic.core.RequestOptions;
import com.anthropic.core.Timeout;
import com.anthropic.core.http.Headers;
import com.anthropic.core.http.HttpRequest;
import com.anthropic.core.http.HttpRequestBody;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.OutgoingRequest;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request that has a body, as the recorder sees it. */
record RequestView(
    HttpRequest request,
    RequestOptions options,
    @Override boolean tracedByClient,
    @Override boolean blocksCaller)
    implements OutgoingRequest {

  static @Nullable String first(Headers headers, String name) {
    List<String> values = headers.values(name);
    return values.isEmpty() ? null : values.get(0);
  }

  @Override
  public String method() {
    return request.method().name();
  }

  @Override
  public String host() {
    return url().getHost();
  }

  @Override
  public int port() {
    URL url = url();
    return url.getPort() != -1 ? url.getPort() : url.getDefaultPort();
  }

  @Override
  public String path() {
    return url().getPath();
  }

  @Override
  public @Nullable String header(String name) {
    return first(request.headers(), name);
  }

  @Override
  public boolean peekBody(BodySink sink) {
    HttpRequestBody body = request.body().orElseThrow();
    if (!body.repeatable() || body.contentLength() < 0) {
      return false;
    }
    body.writeTo(sink);
    return true;
  }

  @Override
  public ClientTimeouts timeouts() {
    Timeout timeout = options.timeout().orElse(null);
    if (timeout == null) {
      return ClientTimeouts.UNKNOWN;
    }
    boolean streamed = request.headers().values("Accept").contains("text/event-stream");
    Duration streamIdle = streamed ? SdkInternals.streamIdle(timeout) : null;
    return ClientTimeouts.builder()
        .connect(timeout.connect())
        .idle(streamIdle == null ? timeout.read() : streamIdle)
        .total(streamIdle == null ? timeout.request() : ClientTimeouts.OFF)
        .build();
  }

  /** Unlike a URI, a URL takes a host with an underscore, as OkHttp does. */
  private URL url() {
    try {
      return new URL(request.url());
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
