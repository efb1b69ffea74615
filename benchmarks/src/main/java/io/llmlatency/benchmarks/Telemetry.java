package io.llmlatency.benchmarks;

import io.llmlatency.LlmLatency;
import io.llmlatency.micrometer.MicrometerListener;
import io.llmlatency.otel.OtelListener;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.opentelemetry.sdk.trace.samplers.Sampler;

/** Real telemetry libraries, which record and send nothing on. */
public final class Telemetry {
  private Telemetry() {}

  /** Returns the OpenTelemetry SDK, recording every span and metric. */
  public static OpenTelemetrySdk recording() {
    return sampling(Sampler.alwaysOn());
  }

  /** Returns the OpenTelemetry SDK, recording every metric and no span. */
  public static OpenTelemetrySdk unsampled() {
    return sampling(Sampler.alwaysOff());
  }

  /** Returns what the Spring Boot starter sets up: the default rules, Micrometer and spans. */
  public static LlmLatency.Builder asInStarter() {
    return asInStarter(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT), recording());
  }

  public static LlmLatency.Builder asInStarter(MeterRegistry meters, OpenTelemetrySdk spans) {
    return LlmLatency.builder()
        .defaultRules()
        .listener(MicrometerListener.create(meters))
        .listener(OtelListener.builder(spans).spansOnly().build());
  }

  private static OpenTelemetrySdk sampling(Sampler sampler) {
    return OpenTelemetrySdk.builder()
        .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
        .setTracerProvider(
            SdkTracerProvider.builder()
                .setSampler(Sampler.parentBased(sampler))
                .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
                .build())
        .setMeterProvider(
            SdkMeterProvider.builder().registerMetricReader(InMemoryMetricReader.create()).build())
        .build();
  }
}
