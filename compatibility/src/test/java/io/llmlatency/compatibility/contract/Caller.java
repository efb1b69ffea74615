package io.llmlatency.compatibility.contract;

import io.llmlatency.LlmLatency;
import io.llmlatency.compatibility.testing.Tls;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;

/** An application that streams a chat with the model {@code m} through one client. */
interface Caller extends AutoCloseable {
  String API_KEY = "SECRET-key";
  String PROMPT = "SECRET-prompt";

  /** Sends a request with a {@code key} parameter, and returns when its headers have come. */
  Answer ask(Map<String, String> headers) throws Exception;

  @Override
  void close();

  /**
   * How to set up the client.
   *
   * @param latency null for a client that is not measured
   * @param backOff runs between the two attempts, or is null for no retry
   * @param proxy an HTTP proxy, or null
   */
  record Settings(
      String url, LlmLatency latency, Duration timeout, Runnable backOff, InetSocketAddress proxy) {
    /** Whether the client must trust the certificate of {@code Tls}. */
    boolean tls() {
      return url.startsWith("https:");
    }

    Proxy javaProxy() {
      return proxy == null ? Proxy.NO_PROXY : new Proxy(Proxy.Type.HTTP, proxy);
    }

    HttpClient jdkClient(HttpClient.Version version) {
      HttpClient.Builder client =
          HttpClient.newBuilder().version(version).proxy(ProxySelector.of(proxy));
      return (tls() ? client.sslContext(Tls.CONTEXT) : client).build();
    }

    int retries() {
      return backOff == null ? 0 : 1;
    }
  }
}
