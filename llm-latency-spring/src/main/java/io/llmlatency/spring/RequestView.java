package io.llmlatency.spring;

import static java.util.Objects.requireNonNullElse;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpRecorder;
import io.llmlatency.http.OutgoingRequest;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.web.util.UriComponents;
import org.springframework.web.util.UriComponentsBuilder;

/** A request of either client, as the recorder sees it. */
class RequestView implements OutgoingRequest {
  private final HttpMethod method;
  private final URI uri;
  private final HttpHeaders headers;
  private final @Nullable Consumer<BodySink> body;

  /**
   * @param body writes the body to a sink, if that is harmless
   */
  RequestView(HttpMethod method, URI uri, HttpHeaders headers, @Nullable Consumer<BodySink> body) {
    this.method = method;
    this.uri = uri;
    this.headers = headers;
    this.body = body;
  }

  /** Whether the method and path alone may be those of an LLM call. */
  static boolean mayBeLlmCall(HttpRecorder recorder, HttpMethod method, URI uri) {
    return recorder.matches(new RequestView(method, uri, HttpHeaders.EMPTY, null));
  }

  static URI withPath(URI url, String encodedPath) {
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    return URI.create(url.getScheme() + "://" + url.getRawAuthority() + encodedPath + query);
  }

  static void correctLength(HttpHeaders headers, byte[] newBody) {
    if (headers.getContentLength() >= 0) {
      headers.setContentLength(newBody.length);
    }
  }

  /** Copies all but the control headers. Spring 6 and 7 have no {@code remove} in common. */
  static void copyForServer(HttpHeaders from, HttpHeaders to) {
    List<String> control = HttpRecorder.headersToStrip(from::getFirst);
    from.forEach(
        (name, values) -> {
          if (control.stream().noneMatch(name::equalsIgnoreCase)) {
            to.addAll(name, values);
          }
        });
  }

  @Override
  public String method() {
    return method.name();
  }

  @Override
  public String host() {
    return requireNonNullElse(authority().getHost(), "");
  }

  @Override
  public int port() {
    int port = authority().getPort();
    if (port != -1) {
      return port;
    }
    return "https".equalsIgnoreCase(uri.getScheme()) ? 443 : 80;
  }

  @Override
  public String path() {
    // A client that has its own base URL is given a relative one, which names no endpoint.
    return uri.getRawAuthority() == null ? "" : uri.getRawPath();
  }

  @Override
  public @Nullable String header(String name) {
    return headers.getFirst(name);
  }

  @Override
  public Collection<String> headerNames() {
    List<String> names = new ArrayList<>();
    headers.forEach((name, values) -> names.add(name));
    return names;
  }

  @Override
  public boolean peekBody(BodySink sink) {
    if (body != null) {
      body.accept(sink);
    }
    return body != null;
  }

  @Override
  public boolean mayBeForwarded() {
    return true;
  }

  /** {@link URI#getHost} is null for a name with an underscore, as Compose services often have. */
  private UriComponents authority() {
    return UriComponentsBuilder.fromUriString("http://" + uri.getRawAuthority()).build();
  }
}
