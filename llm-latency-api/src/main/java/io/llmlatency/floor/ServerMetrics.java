package io.llmlatency.floor;

import static java.util.Objects.requireNonNull;

import io.llmlatency.internal.Endpoints;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Where an inference server publishes its load, in Prometheus's text format. With it, a call's
 * queue is known even on a server that is never idle. vLLM, SGLang, llama.cpp, TGI, TensorRT-LLM
 * and NVIDIA NIM are recognised. Immutable.
 *
 * <pre>{@code
 * LlmLatency.builder().serverMetrics(ServerMetrics.at("http://llm.internal:8000/metrics"))
 * }</pre>
 *
 * <p>The page is read about once a second while there are calls, on a daemon thread. That never
 * delays or fails a call, and follows no redirect.
 */
public final class ServerMetrics {
  private static final int MAX_URLS = 64;

  private final String endpoint;
  private final List<URI> urls;
  private final Map<String, String> headers;

  private ServerMetrics(String endpoint, List<URI> urls, Map<String, String> headers) {
    this.endpoint = endpoint;
    this.urls = urls;
    this.headers = Map.copyOf(headers);
  }

  /**
   * Names the page of a server, or of each replica behind one endpoint. It is used for the calls to
   * the first URL's host and port, unless {@link #forEndpoint} names others.
   *
   * @throws IllegalArgumentException for no URL or over 64, and for one that is not HTTP or holds a
   *     password
   */
  public static ServerMetrics at(String... urls) {
    if (urls.length == 0 || urls.length > MAX_URLS) {
      throw new IllegalArgumentException("server metrics need 1 to " + MAX_URLS + " URLs");
    }
    List<URI> pages = Stream.of(urls).map(ServerMetrics::parse).distinct().toList();
    URI first = pages.get(0);
    return new ServerMetrics(
        Endpoints.hostAndPort(first.getScheme() + "://" + first.getRawAuthority()),
        pages,
        Map.of());
  }

  /** Returns these metrics for the calls to an endpoint, given as {@code host:port} or a URL. */
  public ServerMetrics forEndpoint(String endpoint) {
    return new ServerMetrics(Endpoints.hostAndPort(endpoint), urls, headers);
  }

  /**
   * Returns these metrics with a header, such as a key. It is sent to these URLs alone, and never
   * logged.
   */
  public ServerMetrics withHeader(String name, String value) {
    try {
      HttpRequest.newBuilder().header(requireNonNull(name, "name"), requireNonNull(value, "value"));
    } catch (IllegalArgumentException quotesTheValue) {
      throw new IllegalArgumentException("a header for server metrics is malformed or reserved");
    }
    Map<String, String> more = new HashMap<>(headers);
    more.put(name, value);
    return new ServerMetrics(endpoint, urls, more);
  }

  /** Whose calls these metrics are for, as {@code host:port}. */
  public String endpoint() {
    return endpoint;
  }

  /** One page for each replica. */
  public List<URI> urls() {
    return urls;
  }

  /** What is sent with each request for a page. */
  public Map<String, String> headers() {
    return headers;
  }

  /** No message quotes the URL, since it may hold a key. */
  private static URI parse(String text) {
    URI url;
    try {
      url = HttpRequest.newBuilder(URI.create(text.strip())).build().uri();
    } catch (IllegalArgumentException quotesTheUrl) {
      throw new IllegalArgumentException(
          "server metrics need a full URL with no underscore in its host, such as http://llm.internal:8000/metrics");
    }
    if (url.getRawUserInfo() != null) {
      throw new IllegalArgumentException(
          "a URL of server metrics must not hold a password: give a header");
    }
    return url;
  }
}
