package io.llmlatency.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.llmlatency.LlmLatency;
import io.llmlatency.anthropic.AnthropicLatency;
import io.llmlatency.aws.AwsLatency;
import io.llmlatency.okhttp.OkHttpLatency;
import io.llmlatency.otel.OtelListener;
import io.llmlatency.spring.RestClientLatency;
import io.llmlatency.spring.WebClientLatency;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code .ci/oldest} runs each test with a version of its dependency that is too old. */
@Tag("external")
class TooOldTest {
  @Test
  void jackson() {
    assertRefused(LlmLatency::builder, "jackson-core 2.13");
  }

  @Test
  void hdrHistogram() {
    assertRefused(LlmLatency::builder, "HdrHistogram 2.1.12");
  }

  @Test
  void clients() {
    try (LlmLatency latency = LlmLatency.builder().build()) {
      assertRefused(() -> OkHttpLatency.create(latency), "OkHttp 4.4");
      assertRefused(() -> AnthropicLatency.create(latency), "version 3");
      assertRefused(() -> AwsLatency.create(latency), "AWS SDK 2.27");
      assertRefused(() -> RestClientLatency.create(latency), "Spring 6.2");
      assertRefused(() -> WebClientLatency.create(latency), "Spring 6.2");
    }
  }

  @Test
  void openTelemetryStillGetsSpans() {
    InMemorySpanExporter spans = InMemorySpanExporter.create();
    OpenTelemetry sdk =
        OpenTelemetrySdk.builder()
            .setTracerProvider(
                SdkTracerProvider.builder()
                    .addSpanProcessor(SimpleSpanProcessor.create(spans))
                    .build())
            .build();
    assertRefused(() -> OtelListener.create(sdk), "OpenTelemetry 1.32");

    OtelListener listener = OtelListener.builder(sdk).spansOnly().build();
    try (LlmLatency latency = LlmLatency.builder().defaultRules().listener(listener).build()) {
      latency.call("m").start().end();

      assertThat(spans.getFinishedSpanItems()).extracting(SpanData::getName).contains("chat m");
      assertThat(latency.faultCount()).isZero();
    }
  }

  private static void assertRefused(ThrowingCallable construction, String needed) {
    assertThatIllegalStateException().isThrownBy(construction).withMessageContaining(needed);
  }
}
