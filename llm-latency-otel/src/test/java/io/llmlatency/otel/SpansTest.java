package io.llmlatency.otel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Usage;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SpansTest extends OtelFixture {
  private static long millis(long epochNanos) {
    return epochNanos / 1_000_000 - START.toEpochMilli();
  }

  private static Map<String, Object> attributes(SpanData span) {
    Map<String, Object> byName = new HashMap<>();
    span.getAttributes().forEach((key, value) -> byName.put(key.getKey(), value));
    return byName;
  }

  @Test
  void phasesAreChildrenAtTheirTrueTimes() {
    completeCall();

    SpanData call = span("chat m");
    assertThat(call.getKind()).isEqualTo(SpanKind.CLIENT);
    assertThat(spans.getFinishedSpanItems())
        .extracting(
            span ->
                span.getName()
                    + " "
                    + millis(span.getStartEpochNanos())
                    + "-"
                    + millis(span.getEndEpochNanos()))
        .containsExactly(
            "network 0-40",
            "queue 40-740",
            "prefill 740-1000",
            "decode 1000-1200",
            "chat m 0-1200");
    assertThat(spans.getFinishedSpanItems().subList(0, 4))
        .extracting(SpanData::getParentSpanId)
        .containsOnly(call.getSpanId());
    assertThat(call.getEvents())
        .extracting(event -> event.getName() + " " + millis(event.getEpochNanos()))
        .containsExactly(
            "llm.latency.headers 50",
            "llm.latency.first_token 1000",
            "llm.latency.tenth_token 1180");
  }

  @Test
  void theDecodeOfAWholeCallIsMarkedAsAnEstimate() {
    Floor floor = Floor.of(Duration.ofMillis(100)).withPace(Duration.ofMillis(10));
    try (LlmLatency knowing =
        LlmLatency.builder()
            .clock(() -> START.plusNanos(nanos.get()), nanos::get)
            .floor(FloorKey.of(null, "m"), floor)
            .listener(OtelListener.create(sdk))
            .build()) {
      CallRecorder call = knowing.call("m").notStreamed().start();
      at(600);
      call.usage(Usage.of(100, 51));
      call.end();
    }

    assertThat(attributes(span("decode"))).containsEntry("llm.latency.split", "estimated");
    assertThat(spans.getFinishedSpanItems())
        .filteredOn(span -> span.getParentSpanId().equals(span("decode").getSpanId()))
        .extracting(SpanData::getName, SpanData::getEndEpochNanos)
        .containsExactly(tuple("estimated", span("decode").getEndEpochNanos()));
  }

  @Test
  void attributesFollowTheConventions() {
    completeCall();

    assertThat(attributes(span("chat m")))
        .contains(
            entry("gen_ai.operation.name", "chat"),
            entry("gen_ai.provider.name", "openai"),
            entry("gen_ai.request.model", "m"),
            entry("gen_ai.request.stream", true),
            entry("gen_ai.response.id", "r-1"),
            entry("gen_ai.response.model", "m-1"),
            entry("gen_ai.response.finish_reasons", List.of("stop")),
            entry("gen_ai.response.time_to_first_chunk", 1.0),
            entry("gen_ai.usage.input_tokens", 100L),
            entry("gen_ai.usage.cache_read.input_tokens", 10L),
            entry("gen_ai.usage.cache_write.input_tokens", 7L),
            entry("gen_ai.usage.output_tokens", 11L),
            entry("server.address", "::1"),
            entry("server.port", 8080L),
            entry("llm.latency.scenario", "default"),
            entry("llm.latency.outcome", "ok"),
            entry("llm.latency.split", "reported"),
            entry("llm.latency.time_per_output_token", 0.02))
        .doesNotContainKeys("error.type", "gen_ai.usage.reasoning.output_tokens");
    assertThat(attributes(span("network")))
        .contains(
            entry("llm.latency.network.round_trip", 0.01),
            entry("llm.latency.network.round_trip_source", "handshake"));
  }

  @Test
  void theParentIsTheCallersSpanOnWhateverThreadTheRequestRuns() {
    Span parent = sdk.getTracer("app").spanBuilder("handler").startSpan();
    CallOrigin origin;
    try (Scope unused =
        Context.current()
            .with(parent)
            .with(Baggage.builder().put("user", "u").build())
            .makeCurrent()) {
      origin = latency.http().captureOrigin();
    }

    HttpExchange exchange = CompletableFuture.supplyAsync(() -> request(origin, Map.of())).join();
    answer(exchange);

    SpanData call = span("chat m");
    assertThat(call.getParentSpanContext()).isEqualTo(parent.getSpanContext());
    assertThat(exchange.requestHeaders()).containsOnlyKeys("traceparent");
    assertThat(exchange.requestHeaders().get("traceparent"))
        .startsWith("00-" + call.getTraceId() + "-" + call.getSpanId());
    assertThat(records.get(0).request().traceId()).contains(call.getTraceId());
  }

  @Test
  void aRequestKeepsItsOwnTraceparent() {
    assertThat(
            request(latency.http().captureOrigin(), Map.of("traceparent", "theirs"))
                .requestHeaders())
        .isEmpty();
  }

  @Test
  void aWrappedCallTakesItsTargetFromTheRequestUnderIt() {
    try (CallRecorder recorder = latency.call("alias").start();
        CallScope unused = recorder.makeCurrent()) {
      at(5);
      completeCall();
      recorder.end();
    }

    assertThat(attributes(span("chat m")))
        .contains(entry("server.port", 8080L), entry("gen_ai.provider.name", "openai"));
    assertThat(millis(span("client").getEndEpochNanos())).isEqualTo(5);
    assertThat(Span.current().getSpanContext().isValid()).isFalse();
  }

  @Test
  void aFrameworksModelSpanTakesTheCallAndNotTheErrorOfAnEarlierAttempt() {
    Span framework = sdk.getTracer("framework").spanBuilder("chat m").startSpan();
    try (LlmLatency under = under(framework)) {
      under.call("m").start().fail(new IOException());
      CallRecorder call = under.call("m").scenario("support").start();
      at(70);
      call.token();
      call.end();
    }
    assertThat(framework.isRecording()).isTrue();
    framework.end();

    SpanData model = span("chat m");
    assertThat(model.getStatus().getStatusCode()).isEqualTo(StatusCode.UNSET);
    assertThat(attributes(model))
        .contains(entry("llm.latency.outcome", "ok"), entry("llm.latency.scenario", "support"))
        .containsKey("gen_ai.provider.name")
        .doesNotContainKey("error.type");
    assertThat(spans.getFinishedSpanItems())
        .filteredOn(span -> span.getParentSpanId().equals(model.getSpanId()))
        .extracting(SpanData::getName)
        .contains("attempt", "server");
    assertThat(attributes(span("attempt")))
        .contains(entry("error.type", "java.io.IOException"))
        .doesNotContainKeys("gen_ai.operation.name", "gen_ai.request.model");
  }

  @Test
  void aCallThatOutlastsTheFrameworksSpanLosesNothing() {
    Span framework = sdk.getTracer("framework").spanBuilder("chat m").startSpan();
    try (LlmLatency under = under(framework)) {
      CallRecorder call = under.call("m").start();
      framework.end();
      at(70);
      call.token();
      call.end();
    }

    assertThat(span("attempt").getParentSpanId()).isEqualTo(span("chat m").getSpanId());
    assertThat(attributes(span("attempt"))).contains(entry("llm.latency.outcome", "ok"));
    assertThat(span("server").getParentSpanId()).isEqualTo(span("attempt").getSpanId());
  }

  private LlmLatency under(Span framework) {
    return LlmLatency.builder()
        .clock(() -> START.plusNanos(nanos.get()), nanos::get)
        .listener(OtelListener.builder(sdk).modelSpanFrom(() -> Optional.of(framework)).build())
        .build();
  }

  @Test
  void aFailureGivesItsTypeAndNeverItsMessage() {
    CallRecorder recorder = latency.call("m").start();
    at(70);
    recorder.fail(new IOException("secret"));

    SpanData call = span("chat m");
    assertThat(call.getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(attributes(call)).contains(entry("error.type", "java.io.IOException"));
    assertThat(attributes(span("server")))
        .contains(entry("llm.latency.unsplit_reason", "no_output"));
    assertThat(spans.getFinishedSpanItems().toString() + metrics.collectAllMetrics())
        .doesNotContain("secret");
  }
}
