package io.llmlatency.jdk;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.http.AdapterBuilder;
import io.llmlatency.http.HttpRecorder;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.http.HttpClient;

/**
 * Measures the LLM calls of the JDK's HTTP client, with any body handler. Other requests pass
 * through unrecorded. Thread-safe.
 *
 * <pre>{@code
 * HttpClient client = JdkLatency.create(latency).instrument(HttpClient.newHttpClient());
 * }</pre>
 *
 * <p>The request's body, the response's bytes and their timing, and exceptions are unchanged. The
 * request gains the listeners' trace headers, and loses {@link LlmLatency#SCENARIO_HEADER} and
 * {@link LlmLatency#CALL_HEADER}.
 *
 * <p>The client shows no handshake, so the network phase lacks its round trip unless the server
 * reports a total time.
 */
public final class JdkLatency {
  private final HttpRecorder recorder;

  private JdkLatency(HttpRecorder recorder) {
    this.recorder = recorder;
  }

  /** Returns an adapter with the default settings. */
  public static JdkLatency create(LlmLatency latency) {
    return builder(latency).build();
  }

  /** Returns a builder. */
  public static AdapterBuilder<JdkLatency> builder(LlmLatency latency) {
    return new AdapterBuilder<>(latency.http(), JdkLatency::new);
  }

  /**
   * Returns a client that sends through this one, and measures its LLM calls. Closing either closes
   * both.
   *
   * <p>If the client is already measured for the same {@link LlmLatency}, this adapter takes over.
   */
  public HttpClient instrument(HttpClient client) {
    return MeasuredClient.around(requireNonNull(client, "client"), recorder);
  }

  /**
   * Returns a builder that sets up this one, and builds measured clients. It is for a library that
   * builds its own client, as LangChain4j does.
   */
  public HttpClient.Builder instrument(HttpClient.Builder builder) {
    requireNonNull(builder, "builder");
    // A proxy also forwards the settings that came after Java 17.
    InvocationHandler forward =
        (proxy, method, arguments) -> {
          try {
            Object result = method.invoke(builder, arguments);
            if (result instanceof HttpClient built) {
              return instrument(built);
            }
            return result instanceof HttpClient.Builder ? proxy : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Class<?>[] types = {HttpClient.Builder.class};
    return (HttpClient.Builder)
        Proxy.newProxyInstance(JdkLatency.class.getClassLoader(), types, forward);
  }
}
