package io.llmlatency.boot;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.autoconfigure.context.properties.ConfigurationPropertiesReportEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.env.EnvironmentEndpointAutoConfiguration;
import org.springframework.boot.actuate.context.properties.ConfigurationPropertiesReportEndpoint;
import org.springframework.boot.actuate.env.EnvironmentEndpoint;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.web.client.RestClient;

/** The properties that give many instances one answer: the server's metrics, and floors. */
class FleetPropertiesTest {
  private static final String METRICS = "llm-latency.server-metrics.main.";
  private static final String FLOOR = "llm-latency.declared-floors.chat.";
  private static final FloorKey KEY = FloorKey.of("llm.test:443", "m");

  private final ModelServer server = new ModelServer();
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(LlmLatencyAutoConfiguration.class));

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void eachReplicaIsPolledWithItsHeadersWhichNoCallGets() {
    try (ModelServer first = new ModelServer();
        ModelServer second = new ModelServer()) {
      runner
          .withPropertyValues(
              METRICS + "urls=" + first.url() + "/metrics," + second.url() + "/metrics",
              METRICS + "endpoint=" + server.url(),
              METRICS + "headers.X-Api-Key=s3cret")
          .run(
              context -> {
                call(context);
                await().until(() -> !first.requests.isEmpty() && !second.requests.isEmpty());
              });

      assertThat(second.requests.get(0).headers().getFirst("X-Api-Key")).isEqualTo("s3cret");
      assertThat(server.requests).hasSize(1);
      assertThat(server.requests.get(0).headers()).doesNotContainKey("X-api-key");
    }
  }

  @Test
  void oneUrlServesTheCallsToItsOwnHost() {
    runner
        .withPropertyValues(METRICS + "url=" + server.url() + "/metrics")
        .run(
            context -> {
              call(context);
              await().until(() -> server.requests.stream().anyMatch(it -> it.body().isEmpty()));
            });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "url=127.0.0.1/s3cret",
        "url=http://me:s3cret@127.0.0.1/metrics",
        "headers.Authorization=s3cret",
        "url=http://127.0.0.1/metrics headers.Host=s3cret",
        "url=http://127.0.0.1/metrics endpoint=s3cret/x"
      })
  void badServerMetricsStopStartUpWithTheirNameAndNoValue(String properties) {
    runner
        .withPropertyValues((METRICS + properties.replace(" ", " " + METRICS)).split(" "))
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("llm-latency.server-metrics.main")
                    .hasMessageNotContaining("s3cret"));
  }

  @Test
  void twoNamesForOneEndpointStopStartUp() {
    runner
        .withPropertyValues(
            METRICS + "url=http://127.0.0.1/a",
            "llm-latency.server-metrics.other.url=http://127.0.0.1/b")
        .run(context -> assertThat(context).getFailure().hasStackTraceContaining("same endpoint"));
  }

  @Test
  void actuatorHidesHeadersAndUrlsEvenWhenItShowsValues() {
    runner
        .withConfiguration(
            AutoConfigurations.of(
                ConfigurationPropertiesReportEndpointAutoConfiguration.class,
                EnvironmentEndpointAutoConfiguration.class))
        .withPropertyValues(
            "management.endpoints.web.exposure.include=env,configprops",
            "management.endpoint.env.show-values=always",
            "management.endpoint.configprops.show-values=always",
            METRICS + "urls=http://127.0.0.1/metrics?key=s3cret",
            METRICS + "endpoint=shown.test:80",
            METRICS + "headers.X-Team=s3cret")
        .run(
            context -> {
              StringBuilder bound = new StringBuilder();
              context
                  .getBean(ConfigurationPropertiesReportEndpoint.class)
                  .configurationProperties()
                  .getContexts()
                  .values()
                  .stream()
                  .flatMap(beans -> beans.getBeans().values().stream())
                  .forEach(bean -> bound.append(bean.getProperties()).append(bean.getInputs()));
              assertThat(bound).contains("shown.test", "X-Team").doesNotContain("s3cret");
              assertThat(
                      context
                          .getBean(EnvironmentEndpoint.class)
                          .environmentEntry(METRICS + "headers.X-Team")
                          .getProperty()
                          .getValue())
                  .isEqualTo("******");
            });
  }

  @Test
  void learnedFloorsOutliveARestart(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("new/floors.json");
    ApplicationContextRunner saving = runner.withPropertyValues("llm-latency.floors=" + file);

    saving.run(
        context -> {
          for (int i = 0; i < 12; i++) {
            replay(context, i);
          }
        });

    Floors saved = Floors.load(file);
    assertThat(saved.byKey()).hasSize(1);
    saving.run(context -> assertThat(floors(context)).isEqualTo(saved));
  }

  @Test
  void aBadCacheStopsNothingAndIsKept(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("floors.json"), "notes");

    runner
        .withPropertyValues("llm-latency.floors=" + file)
        .run(context -> assertThat(context).hasNotFailed());

    assertThat(file).hasContent("notes");
  }

  @Test
  void aFileOnTheClassPathKeepsItsBasisAndIsOnlyRead() {
    runner
        .withPropertyValues("llm-latency.floors=classpath:fleet-floors.json")
        .run(
            context -> {
              assertThat(floors(context).find(KEY).map(Floor::basis)).contains(Basis.SERVER_IDLE);
              for (int i = 0; i < 12; i++) {
                replay(context, i);
              }
            });

    assertThat(Path.of("classpath:fleet-floors.json")).doesNotExist();
  }

  @Test
  void aWrongReadOnlyFileStopsStartUpWithItsLine(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("floors.json"), "{\n\"v\": 9}");

    runner
        .withPropertyValues("llm-latency.floors=file:" + file)
        .run(context -> assertThat(context).getFailure().hasStackTraceContaining(file + ":2"));
  }

  @Test
  void aFloorInPropertiesIsDeclaredAndWinsOverAFile() {
    runner
        .withPropertyValues(
            "llm-latency.floors=classpath:fleet-floors.json",
            FLOOR + "endpoint=llm.test:443",
            FLOOR + "model=m",
            FLOOR + "overhead=30ms",
            FLOOR + "prompt-tokens-per-second=10000",
            FLOOR + "time-per-output-token=20ms")
        .run(
            context ->
                assertThat(floors(context).find(KEY))
                    .contains(Floor.of(ofMillis(30), 10_000).withPace(ofMillis(20))));
  }

  @ParameterizedTest
  @CsvSource({
    "floors=classpath:missing.json, missing.json",
    "floors=file:missing.json, missing.json",
    "floors=classpath*:fleet-floors.json, llm-latency.floors",
    "declared-floors.chat.model=m, llm-latency.declared-floors.chat",
    "declared-floors.chat.pace=1ms, llm-latency.declared-floors.chat.pace",
    "declared-floors.chat.model=m declared-floors.chat.endpoint=a:1"
        + " declared-floors.chat.prompt-tokens-per-second=0, llm-latency.declared-floors.chat"
  })
  void aMissingOrWrongFloorStopsStartUpWithItsName(String properties, String name) {
    runner
        .withPropertyValues(("llm-latency." + properties.replace(" ", " llm-latency.")).split(" "))
        .run(context -> assertThat(context).getFailure().hasStackTraceContaining(name));
  }

  private static Floors floors(ApplicationContext context) {
    return context.getBean(LlmLatency.class).floors();
  }

  private static void replay(ApplicationContext context, int second) {
    context
        .getBean(LlmLatency.class)
        .replay(
            new Evidence(
                CallRequest.builder(Instant.EPOCH.plusSeconds(second))
                    .endpoint("llm.test:443")
                    .model("m")
                    .streamed(true)
                    .build(),
                Timeline.builder()
                    .firstToken(ofMillis(100))
                    .lastToken(ofMillis(600))
                    .end(ofMillis(600))
                    .build(),
                Reply.builder().usage(Usage.of(100, 51)).build(),
                Set.of()));
  }

  private void call(ApplicationContext context) {
    context
        .getBean(RestClient.Builder.class)
        .build()
        .post()
        .uri(server.url() + "/v1/chat/completions")
        .body(Map.of("model", "m", "stream", true))
        .retrieve()
        .body(String.class);
  }
}
