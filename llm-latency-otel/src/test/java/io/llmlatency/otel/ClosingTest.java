package io.llmlatency.otel;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.objective.Objectives;
import io.opentelemetry.sdk.metrics.data.MetricData;
import java.lang.ref.WeakReference;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Instances come and go under one SDK, as an application's contexts do. */
class ClosingTest extends OtelFixture {
  private static final String OBJECTIVE = "duration.p95<1h";

  @Test
  void aClosedInstanceExportsNoMore() {
    try (LlmLatency closing = start(2)) {
      assertThat(judged()).containsExactly(2L);
    }

    assertThat(metrics.collectAllMetrics())
        .extracting(MetricData::getName)
        .noneMatch(name -> name.startsWith("llm.latency.objective"));
  }

  @Test
  void countsThatWereNeverCollectedGoOutOnce() {
    start(2).close();

    assertThat(judged()).containsExactly(2L);
    assertThat(judged()).isEmpty();
  }

  @Test
  void theNextInstanceCountsOnlyItsOwnCalls() {
    start(2).close();

    try (LlmLatency next = start(1)) {
      assertThat(judged()).containsExactly(1L);
    }
  }

  @Test
  void anInstanceThatSharesItsListenerAndRuleOutlivesTheOther() {
    LlmLatency.Builder shared =
        LlmLatency.builder()
            .listener(Objectives.create(OBJECTIVE))
            .listener(OtelListener.create(sdk));
    LlmLatency first = shared.build();
    try (LlmLatency second = shared.build()) {
      first.close();
      second.call("m").start().end();

      assertThat(judged()).containsExactly(1L);
    }
    assertThat(judged()).isEmpty();
  }

  @Test
  void theSdkDoesNotHoldOnToAClosedInstance() throws InterruptedException {
    LlmLatency closing = start(2);
    WeakReference<Object> context = new WeakReference<>(closing.context());
    closing.close();
    closing = null;

    for (int i = 0; i < 100 && context.get() != null; i++) {
      System.gc();
      Thread.sleep(20);
    }
    assertThat(context.get()).isNull();
  }

  private LlmLatency start(int calls) {
    LlmLatency started =
        LlmLatency.builder()
            .defaultRules()
            .objectives(OBJECTIVE)
            .listener(OtelListener.create(sdk))
            .build();
    for (int i = 0; i < calls; i++) {
      started.call("m").start().end();
    }
    return started;
  }

  private List<Long> judged() {
    return metrics.collectAllMetrics().stream()
        .filter(metric -> metric.getName().equals("llm.latency.objective.calls"))
        .flatMap(metric -> metric.getLongSumData().getPoints().stream())
        .map(point -> point.getValue())
        .toList();
  }
}
