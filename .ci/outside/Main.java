package io.llmlatency.examples;

import io.llmlatency.LlmLatency;
import io.llmlatency.otel.OtelListener;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.util.List;
import okhttp3.OkHttpClient;

/** Runs the docs' code as an application would, and fails unless its results appear. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    InMemorySpanExporter spans = InMemorySpanExporter.create();
    SdkTracerProvider tracing =
        SdkTracerProvider.builder().addSpanProcessor(SimpleSpanProcessor.create(spans)).build();
    OpenTelemetrySdk openTelemetry = OpenTelemetrySdk.builder().setTracerProvider(tracing).build();

    QuickStart.run(
        openTelemetry, new OkHttpClient(), prompt -> List.of(prompt, "\n").iterator(), "Hello");

    List<String> names = spans.getFinishedSpanItems().stream().map(SpanData::getName).toList();
    if (!names.equals(List.of("server", "decode", "chat my-model"))) {
      throw new AssertionError("The spans are " + names);
    }
    checkRules();
  }

  private static void checkRules() {
    InMemoryMetricReader metrics = InMemoryMetricReader.create();
    OpenTelemetrySdk otel =
        OpenTelemetrySdk.builder()
            .setMeterProvider(SdkMeterProvider.builder().registerMetricReader(metrics).build())
            .build();
    LlmLatency latency =
        LlmLatency.builder()
            .defaultRules()
            .objectives("ttft.p95<1.5s")
            .listener(OtelListener.create(otel))
            .build();

    latency.call("my-model").iterate(List.of("a", "b")::iterator).forEachRemaining(token -> {});
    System.out.println(latency.snapshot());

    expect("Diagnosis", latency.snapshot().toString());
    expect("\"objective\":\"ttft.p95<1.5s\"", latency.snapshot().toJson());
    expect("llm.latency.objective.calls", metrics.collectAllMetrics().toString());
  }

  private static void expect(String part, String text) {
    if (!text.contains(part)) {
      throw new AssertionError(part + " is not in " + text);
    }
  }
}
