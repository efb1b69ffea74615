package io.llmlatency.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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
