package io.llmlatency.internal.polling;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.ServerLoad;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pages that are read once a second for ten seconds, and a call in the last four. */
class MetricsPageTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          vllm:num_requests_running{engine="0",model_name="m"} | vllm:num_requests_waiting{engine="0",model_name="m"}
          vllm_num_requests_running{model_name="m"}            | vllm_num_requests_waiting{model_name="m"}
          sglang:num_running_reqs{model_name="org/m"}          | sglang:num_queue_reqs{model_name="org/m"}
          llamacpp:requests_processing                         | llamacpp:requests_deferred
          tgi_batch_current_size                               | tgi_queue_size
          trtllm_num_requests_running{model_name="m"}          | trtllm_num_requests_waiting{model_name="m"}
          num_requests_running{model_name="m"}                 | num_requests_waiting{model_name="m"}
          """)
  void eachServerIsKnownByItsSeries(String running, String waiting) {
    String page =
        "# HELP x y\r\n" + running + " 1.6e+01\r\n" + waiting + " 3 1798800000000\r\nup 1\r\n";

    assertThat(load("m", second -> page))
        .contains(ServerLoad.builder().running(16.0).waiting(3.0).build());
  }

  @Test
  void countersGiveTheTokensOfTheCallsTimeAndTheServersPace() {
    ServerLoad load =
        load(
                "m",
                second ->
                    """
                    vllm:num_requests_running 20
                    vllm:num_requests_waiting %d
                    vllm:prompt_tokens_total %d
                    vllm:generation_tokens_total %d
                    vllm:request_prefill_time_seconds_sum %d
                    vllm:request_queue_time_seconds_sum %d
                    vllm:request_queue_time_seconds_count %d
                    """
                        .formatted(
                            second,
                            10_000 * second,
                            800 * second,
                            second,
                            100 + 3 * second,
                            2 * second))
            .orElseThrow();

    assertThat(load)
        .isEqualTo(
            ServerLoad.builder()
                .running(20.0)
                .waiting(8.5)
                .promptTokens(40_000L)
                .outputTokens(3_200L)
                .millisPerPromptToken(0.1)
                .millisPerOutputToken(25.0)
                .queueMillis(1_500.0)
                .build());
  }

  @Test
  void theCallsModelIsPickedAmongSeveral() {
    String page =
        """
        vllm:num_requests_running{model_name="a} \\"b"} 5
        vllm:num_requests_running{model_name="m"} 7
        """;

    assertThat(load("m", second -> page).flatMap(ServerLoad::running)).contains(7.0);
    assertThat(load("other", second -> page)).isEmpty();
  }

  @Test
  void enginesAndReplicasAreSummedAndRepeatsAreNot() {
    String engines =
        """
        vllm:num_requests_running{engine="0",model_name="m"} 5
        vllm:num_requests_running{engine="1",model_name="m"} 6
        """;
    String repeats =
        """
        sglang:num_running_reqs{model_name="m",tp_rank="0",priority=""} 3
        sglang:num_running_reqs{model_name="m",tp_rank="0",priority="10"} 2
        sglang:num_running_reqs{model_name="m",tp_rank="1",priority=""} 3
        """;
    List<MetricsPage> pages = Stream.of(engines, repeats).map(MetricsPage::parse).toList();

    assertThat(
            LoadHistory.EMPTY
                .with(new LoadHistory.Poll(0, pages))
                .during(Duration.ofSeconds(1), 0, "m", null))
        .contains(ServerLoad.builder().running(14.0).replicas(3).build());
  }

  @ParameterizedTest
  @CsvSource({"NaN", "-1", "+Inf", "1e999", "many"})
  void aCountThatIsNoNumberIsNoFigure(String value) {
    assertThat(MetricsPage.parse("llamacpp:requests_processing " + value).byModel()).isEmpty();
  }

  private static Optional<ServerLoad> load(String model, IntFunction<String> page) {
    LoadHistory history = LoadHistory.EMPTY;
    for (int second = 0; second <= 10; second++) {
      history =
          history.with(
              new LoadHistory.Poll(
                  second, List.of(MetricsPage.parse(page.apply(second)).forAnyName())));
    }
    return history.during(Duration.ofSeconds(4), 10.2, model, null);
  }
}
