package io.llmlatency.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class WarmUpTest {
  private final List<CallRecord> calls = new ArrayList<>();

  @Test
  void itGoesThroughAWholeCallInATurnAndLogsNothing(CapturedOutput output) {
    WarmUp.reportCall(LlmLatency.builder().listener(calls::add));
    WarmUp.run();

    assertThat(calls).hasSize(1);
    assertThat(calls.get(0).outcome()).isEqualTo(Outcome.OK);
    assertThat(calls.get(0).reply().usage().outputTokens()).contains(3L);
    assertThat(calls.get(0).request().turnId()).isPresent();
    assertThat(output.getAll()).doesNotContain("llmlatency");
  }

  @Test
  void theApplicationSeesNothingOfIt() {
    MeterRegistry meters = new SimpleMeterRegistry();
    int globalMeters = Metrics.globalRegistry.getMeters().size();

    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(LlmLatencyAutoConfiguration.class))
        .withBean(MeterRegistry.class, () -> meters)
        .withBean("calls", CallListener.class, () -> calls::add)
        .run(
            context -> {
              assertThat(calls).isEmpty();
              assertThat(meters.find("llm.latency.calls").meters()).isEmpty();
              assertThat(Metrics.globalRegistry.getMeters()).hasSize(globalMeters);
              assertThat(context.getBean(LlmLatency.class).snapshot().toJson())
                  .doesNotContain("localhost", "warm-up");
            });
  }
}
