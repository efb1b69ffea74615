package io.llmlatency.okhttp;

import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.OutgoingRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.RequestBody;
import okio.BufferedSink;
import okio.Okio;
import org.jspecify.annotations.Nullable;

/**
 * An OkHttp request, as the recorder sees it.
 *
 * @param chain null for a request that never left the dispatcher, whose timeouts are unknown
 */
record RequestView(Request request, Interceptor.@Nullable Chain chain) implements OutgoingRequest {
  /** The SDKs that number their retries, by the classes of their bodies. */
  private static final List<String> SDK_BODIES =
      List.of("com.openai.", "com.anthropic.", "org.springframework.ai.");

  private static final String BODY_IN_MEMORY = "okhttp3.RequestBody$Companion$toRequestBody";

  @Override
  public String method() {
    return request.method();
  }

  @Override
  public String host() {
    return request.url().host();
  }

  @Override
  public int port() {
    return request.url().port();
  }

  @Override
  public String path() {
    return request.url().encodedPath();
  }

  @Override
  public @Nullable String header(String name) {
    return request.header(name);
  }

  @Override
  public Collection<String> headerNames() {
    return request.headers().names();
  }

  @Override
  public boolean peekBody(BodySink sink) throws IOException {
    RequestBody body = request.body();
    if (body == null || !isRepeatable(body) || body.contentLength() < 0) {
      return false;
    }
    try (BufferedSink buffered = Okio.buffer(Okio.sink(sink))) {
      body.writeTo(buffered);
    }
    return true;
  }

  @Override
  public ClientTimeouts timeouts() {
    if (chain == null) {
      return ClientTimeouts.UNKNOWN;
    }
    return ClientTimeouts.builder()
        .connect(Duration.ofMillis(chain.connectTimeoutMillis()))
        .idle(Duration.ofMillis(chain.readTimeoutMillis()))
        .total(Duration.ofNanos(chain.call().timeout().timeoutNanos()))
        .build();
  }

  @Override
  public boolean blocksCaller() {
    return chain != null && !onDispatcherThread();
  }

  /** It goes by the request as it was made, since an interceptor may have replaced the body. */
  @Override
  public boolean mayBeForwarded() {
    return chain == null || !isFromSdk(chain.call().request().body());
  }

  /** OkHttp renames the thread on which it runs an enqueued call, and shows it in no other way. */
  static boolean onDispatcherThread() {
    return Thread.currentThread().getName().startsWith("OkHttp ");
  }

  /**
   * Whether a body is known to be safe to write twice. Many others drain a stream, or report
   * progress, without saying that they are one-shot.
   */
  static boolean isRepeatable(RequestBody body) {
    return (isFromSdk(body) || body.getClass().getName().startsWith(BODY_IN_MEMORY))
        && !body.isOneShot()
        && !body.isDuplex();
  }

  private static boolean isFromSdk(@Nullable RequestBody body) {
    for (String prefix : SDK_BODIES) {
      if (body != null && body.getClass().getName().startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
