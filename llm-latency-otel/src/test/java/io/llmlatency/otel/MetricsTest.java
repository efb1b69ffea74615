package io.llmlatency.otel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetricsTest extends OtelFixture {
  private Collection<HistogramPointData> points(String name) {
    return metric(name).getHistogramData().getPoints();
  }

  @ParameterizedTest
  @CsvSource({
    "gen_ai.client.inference.duration, 1, 1.2",
    "gen_ai.client.inference.time_to_first_chunk, 1, 1.0",
    "gen_ai.client.inference.time_per_output_chunk, 10, 0.2",
    "gen_ai.client.inference.operation.input_tokens, 1, 100",
    "gen_ai.client.inference.operation.output_tokens, 1, 11",
    "llm.latency.time_per_output_token, 1, 0.02"
  })
  void eachFigureHasAHistogramWithAnExemplar(String name, long count, double sum) {
    completeCall();

    assertThat(points(name))
        .singleElement()
        .satisfies(
            point -> {
              assertThat(point.getCount()).isEqualTo(count);
              assertThat(point.getSum()).isCloseTo(sum, within(sum / 100));
              assertThat(point.getBoundaries())
                  .hasSizeBetween(25, 35)
                  .isSorted()
                  .doesNotHaveDuplicates();
              assertThat(point.getExemplars())
                  .singleElement()
                  .extracting(exemplar -> exemplar.getSpanContext().getSpanId())
                  .isEqualTo(span("chat m").getSpanId());
            });
  }

  @Test
  void queueAndPrefillSayHowTheyWereSplit() {
    completeCall();

    assertThat(points("llm.latency.phase.duration"))
        .extracting(
            point ->
                point.getAttributes().get(AttributeKey.stringKey("llm.latency.phase"))
                    + " "
                    + point.getAttributes().get(Keys.SPLIT)
                    + " "
                    + point.getSum())
        .containsExactlyInAnyOrder(
            "client null 0.0",
            "network null 0.04",
            "queue reported 0.7",
            "prefill reported 0.26",
            "decode null 0.2");
  }

  @Test
  void aSlowdownIsOnTheSpanAndInAHistogram() {
    List<CallRecord> calls = new ArrayList<>();
    try (LlmLatency source = LlmLatency.builder().listener(calls::add).build()) {
      source.call("m").start().end();
    }

    CallRecord call = calls.get(0);
    CallRecord.Builder slowed =
        CallRecord.builder(call.evidence()).phases(call.phases()).split(call.split());
    OtelListener.create(sdk).onCall(slowed.slowdown(Duration.ofMillis(250)).build());

    assertThat(span("chat m").getAttributes().get(Keys.SLOWDOWN)).isEqualTo(0.25);
    assertThat(metric("llm.latency.slowdown").getUnit()).isEqualTo("s");
    assertThat(points("llm.latency.slowdown"))
        .extracting(HistogramPointData::getSum)
        .containsExactly(0.25);
  }

  @Test
  void spansWhoseMetricsGoNowhereAreWarnedOfOnce() {
    OpenTelemetry tracesOnly =
        OpenTelemetrySdk.builder().setTracerProvider(sdk.getSdkTracerProvider()).build();

    assertThat(warnings(OtelListener.create(tracesOnly))).containsOnlyOnce("metrics go nowhere");
    assertThat(warnings(OtelListener.builder(tracesOnly).spansOnly().build())).isEmpty();
    assertThat(warnings(OtelListener.create(OpenTelemetry.noop()))).isEmpty();
    assertThat(warnings(OtelListener.builder(sdk).spansOnly().build())).isEmpty();
    assertThat(metrics.collectAllMetrics()).isEmpty();
    assertThat(warnings(OtelListener.create(sdk))).isEmpty();
  }

  private static String warnings(OtelListener listener) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(text, new SimpleFormatter());
    Logger logger = Logger.getLogger("io.llmlatency");
    logger.addHandler(handler);
    try (LlmLatency measured = LlmLatency.builder().listener(listener).build()) {
      measured.call("m").start().end();
      measured.call("m").start().end();
    } finally {
      handler.close();
      logger.removeHandler(handler);
    }
    return text.toString(UTF_8);
  }

  @Test
  void anAbsentFigureIsNotRecordedAsZero() {
    latency.call("m").notStreamed().start().end();

    assertThat(metrics.collectAllMetrics())
        .extracting(MetricData::getName)
        .contains("gen_ai.client.inference.duration")
        .noneMatch(name -> name.contains("token") || name.contains("chunk"));
  }

  @Test
  void quickAndVerySlowCallsFallIntoFiniteBucketsOfTheirOwn() {
    for (long millis : new long[] {20, 40_000, 300_000}) {
      at(0);
      CallRecorder recorder = latency.call("m").start();
      at(millis);
      recorder.end();
    }

    List<Long> counts = points("gen_ai.client.inference.duration").iterator().next().getCounts();
    assertThat(counts).filteredOn(count -> count > 0).hasSize(3);
    assertThat(counts).last().isEqualTo(0L);
  }

  @Test
  void distinctNamesEndInAnOverflowSeries() {
    for (int i = 0; i < 3_000; i++) {
      latency
          .call("model-" + i)
          .scenario("scenario-" + i % 151)
          .endpoint("host-" + i % 7)
          .start()
          .end();
    }

    Collection<HistogramPointData> points = points("gen_ai.client.inference.duration");
    assertThat(points).hasSize(201);
    assertThat(points.stream().mapToLong(HistogramPointData::getCount).sum()).isEqualTo(3_000);
    assertThat(
            spans.getFinishedSpanItems().stream()
                .map(SpanData::getName)
                .filter(name -> name.startsWith("chat"))
                .distinct())
        .hasSize(101)
        .contains("chat _OTHER");
  }
}
