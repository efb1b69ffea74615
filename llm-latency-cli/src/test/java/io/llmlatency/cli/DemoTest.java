package io.llmlatency.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.cli.load.SimulatedServer;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.mockwebserver.Dispatcher;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import okhttp3.mockwebserver.RecordedRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class DemoTest {
  private final MockWebServer receiver = new MockWebServer();
  private final List<RecordedRequest> exports = new CopyOnWriteArrayList<>();

  @BeforeEach
  void start() throws IOException {
    receiver.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            exports.add(request);
            return new MockResponse();
          }
        });
    receiver.start(InetAddress.getLoopbackAddress(), 0);
  }

  @AfterEach
  void stop() throws IOException {
    receiver.shutdown();
  }

  @Test
  void showsQueueAndSlowdownAndThenExportsAnIncident() throws IOException {
    Cli run = Cli.runWith(Map.of("OTEL_EXPORTER_OTLP_ENDPOINT", url()), "demo", "--duration", "6s");

    assertThat(run.status()).isZero();
    assertThat(run.out())
        .contains("simulated", "The last call", "with the queue guard")
        .containsPattern("as it comes .*≈[1-9]\\d%")
        .containsPattern(
            "(?s)P50 +P95 +P99.*network.*queue.*prefill.*decode.*slowdown.*Diagnosis\n  By estimate, load .* takes over")
        .containsPattern("% load \\(\\d\\d% queue, \\d\\d% slowdown\\)");
    assertThat(run.err()).containsSubsequence("1/4 Quiet", "3/4 Overloaded", "4/4 Guarded");

    List<Span> spans = spans();
    List<Span> calls =
        spans.stream().filter(span -> span.getName().equals("chat simulated-model")).toList();
    Span first = calls.get(0);
    assertThat(spans.stream().filter(span -> span.getParentSpanId().equals(first.getSpanId())))
        .allMatch(
            phase ->
                phase.getStartTimeUnixNano() >= first.getStartTimeUnixNano()
                    && phase.getEndTimeUnixNano() <= first.getEndTimeUnixNano())
        .extracting(Span::getName)
        .contains("network", "queue", "prefill", "decode");
    assertThat(metrics())
        .filteredOn(Metric::hasHistogram)
        .extracting(Metric::getName)
        .contains("llm.latency.phase.duration", "llm.latency.slowdown");
    assertThat(metrics())
        .extracting(Metric::getName)
        .contains(
            "llm.latency.objective.good",
            "llm.latency.guard.decisions",
            "llm.latency.floor.overhead");
  }

  @Test
  void exportsOnlyTheSignalWhoseEndpointIsNamedAndOnlyMeasuredCalls() throws IOException {
    try (SimulatedServer server = SimulatedServer.start(SimulatedServer.Capacity.INSTANT, null)) {
      Cli.runWith(
          Map.of("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", url() + "/v1/traces"),
          "probe",
          "--url",
          server.url(),
          "--model",
          "m",
          "--calls",
          2);
    }

    assertThat(exports).extracting(RecordedRequest::getPath).containsOnly("/v1/traces");
    assertThat(spans()).filteredOn(span -> span.getParentSpanId().isEmpty()).hasSize(2);
  }

  @Test
  void startsNoExporterUnlessAnEndpointIsNamed() {
    assertThat(
            Telemetry.start(
                Map.of("OTEL_TRACES_EXPORTER", "otlp", "OTEL_EXPORTER_OTLP_ENDPOINT", " ")))
        .isNull();
  }

  @Test
  void printsNothingButJsonWhereThatReplacesTheText() throws IOException {
    Cli run = Cli.run("demo", "--json", "-");

    assertThat(Cli.JSON.readTree(run.out()).at("/total/calls").asInt()).isEqualTo(161);
    assertThat(run.err()).contains("The last call");
  }

  private String url() {
    return "http://127.0.0.1:" + receiver.getPort();
  }

  private List<Span> spans() throws IOException {
    List<Span> spans = new ArrayList<>();
    for (byte[] body : bodies("/v1/traces")) {
      ExportTraceServiceRequest.parseFrom(body)
          .getResourceSpansList()
          .forEach(
              resource ->
                  resource
                      .getScopeSpansList()
                      .forEach(scope -> spans.addAll(scope.getSpansList())));
    }
    return spans;
  }

  private List<Metric> metrics() throws IOException {
    List<Metric> metrics = new ArrayList<>();
    for (byte[] body : bodies("/v1/metrics")) {
      ExportMetricsServiceRequest.parseFrom(body)
          .getResourceMetricsList()
          .forEach(
              resource ->
                  resource
                      .getScopeMetricsList()
                      .forEach(scope -> metrics.addAll(scope.getMetricsList())));
    }
    return metrics;
  }

  private List<byte[]> bodies(String path) {
    return exports.stream()
        .filter(export -> path.equals(export.getPath()))
        .map(export -> export.getBody().snapshot().toByteArray())
        .toList();
  }
}
