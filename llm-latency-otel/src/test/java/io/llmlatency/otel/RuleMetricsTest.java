package io.llmlatency.otel;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.objective.Objectives;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.sdk.metrics.data.DoublePointData;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RuleMetricsTest extends OtelFixture {

  @Test
  void theFloorInUseStaysAndTheServersLoadExpires() {
    LlmLatency rules =
        LlmLatency.builder()
            .clock(() -> START.plusNanos(nanos.get()), nanos::get)
            .floor(FloorKey.of("llm.test:443", "m"), Floor.of(Duration.ofMillis(30), 10_000))
            .listener(OtelListener.create(sdk))
            .build();
    rules.replay(
        new Evidence(
            CallRequest.builder(START).endpoint("llm.test:443").model("m").streamed(true).build(),
            Timeline.builder()
                .firstToken(Duration.ofMillis(900))
                .lastToken(Duration.ofMillis(1_900))
                .end(Duration.ofMillis(1_900))
                .build(),
            Reply.builder()
                .usage(Usage.of(100, 51))
                .serverLoad(ServerLoad.builder().running(16.0).waiting(9.5).build())
                .build(),
            Set.of()));

    assertThat(metric("llm.latency.server.waiting").getDoubleGaugeData().getPoints())
        .singleElement()
        .satisfies(waiting -> assertThat(waiting.getValue()).isEqualTo(9.5));
    at(62_000);
    assertThat(metrics.collectAllMetrics())
        .extracting(data -> data.getName())
        .doesNotContain("llm.latency.server.waiting", "llm.latency.floor.time_per_output_token");
    assertThat(metric("llm.latency.floor.overhead").getDoubleGaugeData().getPoints())
        .singleElement()
        .satisfies(
            overhead -> {
              assertThat(overhead.getValue()).isEqualTo(0.03);
              assertThat(overhead.getAttributes().asMap().values())
                  .containsExactlyInAnyOrder("m", "llm.test", 443L, "declared");
            });
  }

  @Test
  void countsGoodAndJudgedCallsFromZero() {
    LlmLatency rules =
        LlmLatency.builder()
            .objectives("chat:duration.p99.9<1s")
            .listener(OtelListener.create(sdk))
            .build();
    assertThat(point("llm.latency.objective.calls").getValue()).isZero();

    rules.replay(call(0, 500, Outcome.OK));
    rules.replay(call(1, 1_500, Outcome.OK));
    rules.replay(call(2, 10, Outcome.ERROR));

    assertThat(point("llm.latency.objective.calls").getValue()).isEqualTo(3);
    assertThat(point("llm.latency.objective.good").getValue()).isEqualTo(1);
    assertThat(metric("llm.latency.objective.good").getLongSumData().isMonotonic()).isTrue();
    assertThat(metric("llm.latency.objective.target").getDoubleGaugeData().getPoints())
        .singleElement()
        .satisfies(
            target -> {
              assertThat(target.getValue()).isEqualTo(0.999);
              assertThat(target.getAttributes())
                  .isEqualTo(
                      Attributes.builder()
                          .put("llm.latency.objective", "chat:duration.p99.9<1s")
                          .put("llm.latency.scenario", "chat")
                          .build());
            });
  }

  @Test
  void aRuleThatIsAlsoExportedByHandIsCountedOnce() {
    Objectives objectives = Objectives.create("duration.p95<1s");
    LlmLatency rules =
        LlmLatency.builder().listener(objectives).listener(OtelListener.create(sdk)).build();
    RuleMetrics.export(sdk, objectives);

    rules.replay(call(0, 500, Outcome.OK));

    assertThat(point("llm.latency.objective.calls").getValue()).isEqualTo(1);
  }

  @Test
  void aCounterDoesNotFallWhenARetryTakesBackAFailure() {
    Objectives objectives = Objectives.create("ttft.p95<1s");
    RuleMetrics.export(sdk, objectives);
    LlmLatency rules = LlmLatency.builder().listener(objectives).build();
    rules.replay(call(0, 10, Outcome.ERROR));
    assertThat(point("llm.latency.objective.calls").getValue()).isEqualTo(1);

    Evidence ok = call(1, 10, Outcome.OK);
    CallRequest retry = ok.request().toBuilder().attempt(2).build();
    rules.replay(new Evidence(retry, ok.timeline(), ok.reply(), Set.of()));

    assertThat(point("llm.latency.objective.calls").getValue()).isEqualTo(1);
  }

  @Test
  void anAlertIsOneWhileActiveAndThenZero() {
    LlmLatency rules =
        LlmLatency.builder()
            .clock(() -> START.plusNanos(nanos.get()), nanos::get)
            .defaultRules()
            .listener(OtelListener.create(sdk))
            .build();

    run(rules, 0, 900, 1_000);
    run(rules, 900, 1_200, 2_000);
    DoublePointData active = alert();
    run(rules, 1_200, 1_500, 1_000);

    assertThat(active.getValue()).isEqualTo(1);
    assertThat(active.getAttributes())
        .isEqualTo(
            Attributes.builder()
                .put("llm.latency.scenario", "chat")
                .put("llm.latency.phase", "server")
                .put("gen_ai.request.model", "m")
                .put("server.address", "llm.test")
                .put("server.port", 443)
                .build());
    assertThat(alert().getValue()).isZero();
  }

  @Test
  void aScenarioByPromptLengthIsTheSameOnSpansAndMetrics() {
    LlmLatency ruled =
        LlmLatency.builder()
            .scenarioForPromptsFrom(1_000, "long")
            .listener(OtelListener.create(sdk))
            .build();

    try (var tokens = ruled.call("m").promptTokens(5_000).iterate(List.of("a")::iterator)) {
      assertThat(tokens).toIterable().containsExactly("a");
    }

    assertThat(span("chat m").getAttributes().get(stringKey("llm.latency.scenario")))
        .isEqualTo("long");
    assertThat(metric("llm.latency.phase.duration").getData().getPoints())
        .extracting(point -> point.getAttributes().get(stringKey("llm.latency.scenario")))
        .containsOnly("long");
  }

  private void run(LlmLatency rules, int fromSecond, int toSecond, int millis) {
    for (int second = fromSecond; second < toSecond; second += 5) {
      rules.replay(call(second, millis, Outcome.OK));
    }
    at(toSecond * 1_000L);
  }

  private DoublePointData alert() {
    return metric("llm.latency.alert.active").getDoubleGaugeData().getPoints().iterator().next();
  }

  private LongPointData point(String name) {
    return (LongPointData) metric(name).getData().getPoints().iterator().next();
  }

  private static Evidence call(int second, int millis, Outcome outcome) {
    return new Evidence(
        CallRequest.builder(START.plusSeconds(second))
            .scenario("chat")
            .model("m")
            .endpoint("llm.test:443")
            .streamed(false)
            .build(),
        Timeline.builder().end(ofMillis(millis)).build(),
        Reply.builder().outcome(outcome).build(),
        Set.of());
  }
}
