package io.llmlatency.aws;

import io.llmlatency.LlmLatency;
import io.llmlatency.http.AdapterBuilder;
import io.llmlatency.http.HttpRecorder;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkInternalExecutionAttribute;

/**
 * Measures the calls of a Bedrock Runtime client, synchronous or not. Other requests pass through
 * unrecorded. Thread-safe.
 *
 * <pre>{@code
 * BedrockRuntimeAsyncClient client =
 *     BedrockRuntimeAsyncClient.builder()
 *         .overrideConfiguration(
 *             c -> c.addExecutionInterceptor(AwsLatency.create(latency).interceptor()))
 *         .build();
 * }</pre>
 *
 * <p>No header is added, not even a trace header. {@link LlmLatency#SCENARIO_HEADER} and {@link
 * LlmLatency#CALL_HEADER} are taken from a request before it is signed.
 *
 * <p>The SDK does not show its connection. A request counts as sent when the SDK hands it to its
 * HTTP client, and the network phase is the part of the wait that Bedrock does not report as its
 * own.
 */
public final class AwsLatency {
  private final HttpRecorder recorder;

  private AwsLatency(HttpRecorder recorder) {
    checkVersion();
    this.recorder = recorder;
  }

  /** Returns an adapter with the default settings. */
  public static AwsLatency create(LlmLatency latency) {
    return builder(latency).build();
  }

  /** Returns a builder. */
  public static AdapterBuilder<AwsLatency> builder(LlmLatency latency) {
    return new AdapterBuilder<>(latency.http(), AwsLatency::new);
  }

  /** Returns a new interceptor. If a client has several of them, only the first one measures. */
  public ExecutionInterceptor interceptor() {
    return new MeasuringInterceptor(recorder);
  }

  private static void checkVersion() {
    try {
      var unused = SdkInternalExecutionAttribute.class.getField("SDK_CLIENT");
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException("llm-latency-aws needs the AWS SDK 2.27 or later", e);
    }
  }
}
