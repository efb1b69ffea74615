package io.llmlatency.aws;

import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.OutgoingRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkClient;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.SdkInternalExecutionAttribute;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpFullRequest;
import software.amazon.awssdk.http.SdkHttpRequest;

/** A signed request, with the headers that were taken from it, as the recorder sees it. */
record RequestView(
    SdkHttpRequest request, RequestOverrides overrides, ExecutionAttributes attributes)
    implements OutgoingRequest {

  @Override
  public String method() {
    return request.method().name();
  }

  @Override
  public String host() {
    return request.host();
  }

  @Override
  public int port() {
    return request.port();
  }

  @Override
  public String path() {
    return request.encodedPath();
  }

  @Override
  public @Nullable String header(String name) {
    String callers = overrides.header(name);
    return callers != null ? callers : request.firstMatchingHeader(name).orElse(null);
  }

  /** Bedrock's bodies are in memory, and the SDK itself reads them once more to sign them. */
  @Override
  public boolean peekBody(BodySink sink) throws IOException {
    ContentStreamProvider body =
        request instanceof SdkHttpFullRequest full
            ? full.contentStreamProvider().orElse(null)
            : null;
    if (body == null || contentLength() < 0) {
      return false;
    }
    body.newStream().transferTo(sink);
    return true;
  }

  /** The connect and read timeouts are the HTTP client's, which the SDK does not show. */
  @Override
  public ClientTimeouts timeouts() {
    SdkClient client = attributes.getAttribute(SdkInternalExecutionAttribute.SDK_CLIENT);
    if (client == null) {
      return ClientTimeouts.UNKNOWN;
    }
    ClientOverrideConfiguration shared =
        client.serviceClientConfiguration().overrideConfiguration();
    Duration shortest =
        Stream.of(
                overrides.callTimeout().or(shared::apiCallTimeout),
                overrides.attemptTimeout().or(shared::apiCallAttemptTimeout))
            .flatMap(Optional::stream)
            .min(Comparator.naturalOrder())
            .orElse(ClientTimeouts.OFF);
    return ClientTimeouts.builder().total(shortest).build();
  }

  /** OpenTelemetry's Java agent keeps its span of the call among the attributes. */
  @Override
  public boolean tracedByClient() {
    return attributes.getAttributes().keySet().stream()
        .map(Object::toString)
        .anyMatch(
            name -> name.startsWith("io.opentelemetry.javaagent.") && name.endsWith(".Context"));
  }

  /** The size of the body, or -1 if it is unknown. */
  long contentLength() {
    return request.firstMatchingHeader("Content-Length").map(Long::parseLong).orElse(-1L);
  }
}
