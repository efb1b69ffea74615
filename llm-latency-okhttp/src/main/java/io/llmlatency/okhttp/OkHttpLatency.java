package io.llmlatency.okhttp;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.http.AdapterBuilder;
import io.llmlatency.http.HttpRecorder;
import java.time.Duration;
import java.util.List;
import okhttp3.Call;
import okhttp3.EventListener;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;

/**
 * Measures the LLM calls of an OkHttp client. Other requests pass through unrecorded. Thread-safe.
 *
 * <pre>{@code
 * OkHttpClient client = OkHttpLatency.create(latency).instrument(baseClient);
 * }</pre>
 *
 * <p>The request's body, the response's bytes and their timing, and exceptions are unchanged. The
 * request gains the listeners' trace headers, and loses {@link LlmLatency#SCENARIO_HEADER} and
 * {@link LlmLatency#CALL_HEADER}. A request that passes through this adapter twice is one call.
 */
public final class OkHttpLatency {
  private final RunningCalls calls;
  private final MeasuringInterceptor interceptor;

  private OkHttpLatency(HttpRecorder recorder) {
    checkVersion();
    this.calls = new RunningCalls(recorder);
    this.interceptor = new MeasuringInterceptor(calls);
  }

  /** Returns an adapter with the default settings. */
  public static OkHttpLatency create(LlmLatency latency) {
    return builder(latency).build();
  }

  /** Returns a builder. */
  public static AdapterBuilder<OkHttpLatency> builder(LlmLatency latency) {
    return new AdapterBuilder<>(latency.http(), OkHttpLatency::new);
  }

  /** Returns a client's timeouts, for a timeout check that runs before any call. */
  public static ClientTimeouts timeoutsOf(OkHttpClient client) {
    return ClientTimeouts.builder()
        .connect(Duration.ofMillis(client.connectTimeoutMillis()))
        .idle(Duration.ofMillis(client.readTimeoutMillis()))
        .total(Duration.ofMillis(client.callTimeoutMillis()))
        .build();
  }

  /**
   * Returns a client like this one, with its pool, interceptors and event listener, whose LLM calls
   * are measured. It also sees the dispatcher's wait, DNS, connect, TLS and the round trip.
   *
   * <p>If the client is already measured for the same {@link LlmLatency}, this adapter takes over.
   */
  public OkHttpClient instrument(OkHttpClient client) {
    OkHttpClient.Builder builder = client.newBuilder();
    List<Interceptor> interceptors = builder.interceptors();
    interceptors.removeIf(this::reportsToSameInstance);
    interceptors.replaceAll(
        each -> each instanceof OkHttpGuard guard ? guard.under(calls.recorder()) : each);
    interceptors.add(0, calls);
    // Last, so that each try of a retrying interceptor is seen, with its final URL and body.
    interceptors.add(interceptor);
    return builder
        .eventListenerFactory(
            ConnectionListener.Factory.around(client.eventListenerFactory(), calls))
        .build();
  }

  /**
   * Returns an application interceptor, for an SDK that accepts nothing more. Add it last.
   *
   * <p>Before OkHttp 5.4 it sees no handshake, so the network phase lacks its round trip unless the
   * server reports a total time. Its calls start when the dispatcher lets them go.
   */
  public Interceptor interceptor() {
    return interceptor;
  }

  private static void checkVersion() {
    try {
      var unused = EventListener.class.getMethod("canceled", Call.class);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("llm-latency-okhttp needs OkHttp 4.4 or later", e);
    }
  }

  private boolean reportsToSameInstance(Interceptor other) {
    Interceptor first = other instanceof MeasuringInterceptor last ? last.calls() : other;
    return first instanceof RunningCalls others
        && others.recorder().id().equals(calls.recorder().id());
  }
}
