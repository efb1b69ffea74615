package io.llmlatency.anthropic;

import com.anthropic.core.http.Interceptor;
import io.llmlatency.LlmLatency;
import io.llmlatency.http.AdapterBuilder;
import io.llmlatency.http.HttpRecorder;

/**
 * Measures the LLM calls of Anthropic's SDK, synchronous or not, on any of its backends. Other
 * requests pass through unrecorded. Thread-safe.
 *
 * <pre>{@code
 * AnthropicClient client =
 *     AnthropicOkHttpClient.builder()
 *         .fromEnv()
 *         .addInterceptor(AnthropicLatency.create(latency).interceptor())
 *         .build();
 * }</pre>
 *
 * <p>Each attempt is a call. Where the SDK records a span of its own, the call's span is its child
 * and leaves the token counts to it.
 *
 * <p>The SDK shows no handshake, so the network phase lacks its round trip.
 */
public final class AnthropicLatency {
  private final HttpRecorder recorder;

  private AnthropicLatency(HttpRecorder recorder) {
    SdkInternals.checkVersion();
    this.recorder = recorder;
  }

  /** Returns an adapter with the default settings. */
  public static AnthropicLatency create(LlmLatency latency) {
    return builder(latency).build();
  }

  /** Returns a builder. */
  public static AdapterBuilder<AnthropicLatency> builder(LlmLatency latency) {
    return new AdapterBuilder<>(latency.http(), AnthropicLatency::new);
  }

  /**
   * Returns an interceptor for a client's builder or its {@code withOptions}. Add it last.
   *
   * <p>It takes over from one that was added just before it for the same {@link LlmLatency}.
   */
  public Interceptor interceptor() {
    return next -> MeasuredClient.around(next, recorder);
  }
}
