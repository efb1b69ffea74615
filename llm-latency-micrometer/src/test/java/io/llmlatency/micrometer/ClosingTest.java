package io.llmlatency.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.llmlatency.LlmLatency;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Instances come and go under one registry, as an application's contexts do. */
class ClosingTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();

  @Test
  void closingRemovesTheRulesMetersAndKeepsTheCalls() {
    try (LlmLatency latency = start()) {
      latency.call("m").start().end();
    }

    assertThat(registry.getMeters())
        .extracting(meter -> meter.getId().getName())
        .contains("llm.latency.calls")
        .noneMatch(name -> name.startsWith("llm.latency.objective"));
  }

  @Test
  void theNextInstancesObjectivesAppear() {
    start().close();

    try (LlmLatency next = start()) {
      next.call("m").start().end();

      await().untilAsserted(() -> assertThat(judged()).containsExactly(1.0));
    }
  }

  @Test
  void soDoThoseOfOneThatStartedBeforeTheOtherClosed() {
    LlmLatency first = start();
    try (LlmLatency next = start()) {
      first.close();
      next.call("m").start().end();

      await().untilAsserted(() -> assertThat(judged()).containsExactly(1.0));
    }
  }

  private LlmLatency start() {
    return LlmLatency.builder()
        .objectives("duration.p95<1h")
        .listener(MicrometerListener.create(registry))
        .build();
  }

  private List<Double> judged() {
    return registry.find("llm.latency.objective.calls").functionCounters().stream()
        .map(FunctionCounter::count)
        .toList();
  }
}
