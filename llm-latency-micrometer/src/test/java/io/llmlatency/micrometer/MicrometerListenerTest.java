package io.llmlatency.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.guard.QueuedException;
import io.llmlatency.timeout.Hop;
import io.llmlatency.timeout.TimeoutCheck;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MicrometerListenerTest {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT).throwExceptionOnRegistrationFailure();
  private final AtomicLong nanos = new AtomicLong();
  private final LlmLatency latency =
      LlmLatency.builder()
          .clock(() -> Instant.EPOCH.plusNanos(nanos.get()), nanos::get)
          .objectives("ttft.p95<1s")
          .listener(MicrometerListener.builder(registry).maxNames(3).build())
          .listener(TimeoutCheck.builder().hop(Hop.total("lb", Duration.ofSeconds(30))).build())
          .build();

  @AfterEach
  void nothingFailed() {
    latency.close();
    assertThat(latency.faultCount()).isZero();
  }

  @Test
  void timesUnderASecondFallIntoTheirOwnBuckets() {
    call("m", 110);

    String bucket = "gen_ai_client_inference_time_to_first_chunk_seconds_bucket";
    assertThat(values(bucket, "le=\"0.1\"")).containsExactly(0.0);
    assertThat(values(bucket, "le=\"0.13\"")).containsExactly(1.0);
    assertThat(values(bucket)).hasSize(32);
    assertThat(values("gen_ai_client_inference_time_per_output_chunk_seconds_count"))
        .containsExactly(2.0);
    assertThat(values("llm_latency_phase_duration_seconds_sum", "llm_latency_phase=\"decode\""))
        .containsExactly(0.04);
  }

  @Test
  void tokensAreCountedWithoutAUnitInTheirNames() {
    call("m", 110);

    assertThat(values("gen_ai_client_inference_usage_input_tokens_total", "modality=\"unknown\""))
        .containsExactly(120.0);
    assertThat(values("gen_ai_client_inference_operation_input_tokens_bucket", "le=\"130.0\""))
        .containsExactly(1.0);
  }

  @Test
  void seriesThatKnowDifferentLabelsAreAllKept() {
    call("m", 110);
    latency.call("m").endpoint("llm.test:443").start().fail(new IOException());

    String count = "gen_ai_client_inference_duration_seconds_count";
    assertThat(values(count, "error_type=\"\"", "server_port=\"\"")).containsExactly(1.0);
    assertThat(values(count, "error_type=\"java.io.IOException\"", "server_port=\"443\""))
        .containsExactly(1.0);
  }

  @Test
  void namesBeyondTheCapShareASeries() {
    for (int i = 0; i < 50; i++) {
      call("model-" + i, 110);
    }

    assertThat(values("llm_latency_calls_total")).containsExactlyInAnyOrder(1.0, 1.0, 1.0, 47.0);
  }

  @Test
  void objectivesStartAtZeroAndHeadroomAppearsWithTheCalls() {
    assertThat(values("llm_latency_objective_calls_total")).containsExactly(0.0);
    assertThat(values("llm_latency_objective_target")).containsExactly(0.95);

    call("m", 110);
    call("m", 1_960);

    await()
        .untilAsserted(
            () -> {
              assertThat(values("llm_latency_objective_calls_total")).containsExactly(2.0);
              assertThat(values("llm_latency_objective_good_total")).containsExactly(1.0);
              assertThat(values("llm_latency_timeout_headroom_seconds", "timeout_hop=\"lb\""))
                  .containsExactly(28.0);
            });
  }

  @Test
  void floorsAndTheServersLoadAreGaugesUpToTheCap() {
    for (int i = 0; i < 100; i++) {
      latency.replay(
          new Evidence(
              CallRequest.builder(Instant.EPOCH.plusSeconds(2L * i))
                  .endpoint("llm.test:443")
                  .model("model-" + i % 5)
                  .streamed(true)
                  .build(),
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
    }

    await()
        .untilAsserted(
            () -> {
              assertThat(values("llm_latency_server_running")).containsExactly(16.0, 16.0, 16.0);
              assertThat(
                      values(
                          "llm_latency_floor_time_per_output_token_seconds",
                          "llm_latency_floor_basis=\"fastest_seen\""))
                  .hasSize(3)
                  .allMatch(pace -> Math.abs(pace - 0.02) < 0.001);
            });
  }

  @Test
  void aGuardsDecisionsAreCounted() {
    QueueGuard guard = QueueGuard.builder(latency).maxWaiting(1).build();

    try (var unused = guard.iterate(latency.call("m"), List.of("token")::iterator)) {
      assertThatThrownBy(() -> guard.iterate(latency.call("m"), List.of("token")::iterator))
          .isInstanceOf(QueuedException.class);
    }

    String decisions = "llm_latency_guard_decisions_total";
    assertThat(values(decisions, "decision=\"admitted\"")).containsExactly(1.0);
    assertThat(values(decisions, "decision=\"queued\"", "reason=\"length\"")).containsExactly(1.0);
  }

  /** Three tokens, 20 ms apart. */
  private void call(String model, long firstTokenMillis) {
    CallRecorder call = latency.call(model).start();
    for (long wait : new long[] {firstTokenMillis, 20, 20}) {
      nanos.addAndGet(wait * 1_000_000);
      call.token();
    }
    call.usage(Usage.of(120, 3));
    call.end();
  }

  private List<Double> values(String name, String... labels) {
    return registry
        .scrape()
        .lines()
        .filter(line -> line.startsWith(name + "{") && Stream.of(labels).allMatch(line::contains))
        .map(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .toList();
  }
}
