package io.llmlatency.otel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.OutgoingRequest;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;

/** The real SDK, exporting to memory, under an {@link LlmLatency} whose clock a test moves. */
abstract class OtelFixture {
  static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  final InMemorySpanExporter spans = InMemorySpanExporter.create();
  final InMemoryMetricReader metrics = InMemoryMetricReader.create();
  final OpenTelemetrySdk sdk =
      OpenTelemetrySdk.builder()
          .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(spans))
                  .build())
          .setMeterProvider(SdkMeterProvider.builder().registerMetricReader(metrics).build())
          .build();
  final AtomicLong nanos = new AtomicLong();
  final List<CallRecord> records = new CopyOnWriteArrayList<>();
  final LlmLatency latency =
      LlmLatency.builder()
          .clock(() -> START.plusNanos(nanos.get()), nanos::get)
          .listener(OtelListener.create(sdk))
          .listener(records::add)
          .build();

  @AfterEach
  void close() {
    latency.close();
    sdk.close();
    assertThat(latency.faultCount()).isZero();
  }

  void at(long millis) {
    nanos.set(millis * 1_000_000);
  }

  HttpExchange request(CallOrigin origin, Map<String, String> headers) {
    OutgoingRequest request =
        new OutgoingRequest() {
          @Override
          public String method() {
            return "POST";
          }

          @Override
          public String host() {
            return "::1";
          }

          @Override
          public int port() {
            return 8080;
          }

          @Override
          public String path() {
            return "/v1/chat/completions";
          }

          @Override
          public String header(String name) {
            return headers.get(name);
          }

          @Override
          public boolean peekBody(BodySink sink) {
            sink.write("{\"model\":\"m\",\"stream\":true}".getBytes(UTF_8));
            return true;
          }
        };
    return latency.http().start(request, origin).orElseThrow();
  }

  /** Network 40 ms, queue 700 ms, prefill 260 ms, and then eleven tokens 20 ms apart. */
  void answer(HttpExchange exchange) {
    at(30);
    exchange.handshake(ofMillis(10));
    exchange.requestSent(100);
    at(50);
    exchange.responseStarted(200, Map.of("Content-Type", "text/event-stream")::get);
    for (int i = 0; i < 11; i++) {
      event(
          exchange,
          1000 + 20 * i,
          "{'id':'r-1','model':'m-1','choices':[{'delta':{'content':'x'}}]}");
    }
    event(
        exchange,
        1200,
        "{'choices':[{'finish_reason':'stop'}],'timings':{'prompt_ms':260,'prompt_n':90,'cache_n':10,'predicted_n':11},"
            + "'usage':{'prompt_tokens_details':{'cache_write_tokens':7}}}");
    event(exchange, 1200, "[DONE]");
  }

  void completeCall() {
    answer(request(latency.http().captureOrigin(), Map.of()));
  }

  SpanData span(String name) {
    List<SpanData> named =
        spans.getFinishedSpanItems().stream().filter(span -> span.getName().equals(name)).toList();
    assertThat(named).hasSize(1);
    return named.get(0);
  }

  MetricData metric(String name) {
    return metrics.collectAllMetrics().stream()
        .filter(metric -> metric.getName().equals(name))
        .findAny()
        .orElseThrow();
  }

  private void event(HttpExchange exchange, long millis, String data) {
    byte[] bytes = ("data: " + data.replace('\'', '"') + "\n\n").getBytes(UTF_8);
    exchange.awaitingBody();
    at(millis);
    exchange.bodyReceived(bytes, 0, bytes.length);
  }
}
