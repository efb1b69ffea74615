package io.llmlatency.otel;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRequest;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.baggage.propagation.W3CBaggagePropagator;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import io.opentelemetry.context.propagation.TextMapSetter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PropagationTest {
  @Test
  void noPropagatorMeansNoHeader() {
    assertThat(headersWith()).isEmpty();
  }

  @Test
  void baggageStaysBehind() {
    assertThat(
            headersWith(
                W3CTraceContextPropagator.getInstance(), W3CBaggagePropagator.getInstance()))
        .containsOnlyKeys("traceparent");
  }

  @Test
  void theApplicationsOwnFormatIsUsedAndFindsNoBaggageOnTheThread() {
    assertThat(headersWith(new OwnFormat())).containsOnlyKeys("x-span");
  }

  private static Map<String, String> headersWith(TextMapPropagator... propagators) {
    try (OpenTelemetrySdk sdk =
            OpenTelemetrySdk.builder()
                .setTracerProvider(
                    SdkTracerProvider.builder()
                        .addSpanProcessor(SimpleSpanProcessor.create(InMemorySpanExporter.create()))
                        .build())
                .setPropagators(ContextPropagators.create(TextMapPropagator.composite(propagators)))
                .build();
        Scope unused = Baggage.builder().put("user", "SECRET").build().makeCurrent()) {
      CallRequest request = CallRequest.builder(Instant.EPOCH).model("m").build();
      return OtelListener.create(sdk).onStart(request).requestHeaders();
    }
  }

  private static final class OwnFormat implements TextMapPropagator {
    @Override
    public <C> void inject(Context context, C carrier, TextMapSetter<C> setter) {
      setter.set(carrier, "x-span", Span.fromContext(context).getSpanContext().getSpanId());
      Baggage.current().forEach((key, entry) -> setter.set(carrier, key, entry.getValue()));
    }

    @Override
    public <C> Context extract(Context context, C carrier, TextMapGetter<C> getter) {
      return context;
    }

    @Override
    public Collection<String> fields() {
      return List.of("x-span");
    }
  }
}
