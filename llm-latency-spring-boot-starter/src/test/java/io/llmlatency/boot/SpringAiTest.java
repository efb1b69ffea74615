package io.llmlatency.boot;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.llmlatency.LlmLatency;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A web application with Spring AI's auto-configured models, tracing and Actuator. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SpringAiTest {
  private static final String CHAT = "{\"model\":\"m\",\"messages\":[]}";
  private static final String OPEN_METRICS = "application/openmetrics-text; version=1.0.0";

  private final ModelServer server = new ModelServer();
  private final String webApplicationType;
  private ConfigurableApplicationContext context;

  SpringAiTest(String webApplicationType) {
    this.webApplicationType = webApplicationType;
  }

  @EnableAutoConfiguration
  @RestController
  static class Application {
    private final ConfigurableApplicationContext context;

    Application(ConfigurableApplicationContext context) {
      this.context = context;
    }

    @Bean
    InMemorySpanExporter spans() {
      return InMemorySpanExporter.create();
    }

    /** Exports at once. Boot's batches then export each span a second time. */
    @Bean
    SpanProcessor exportAtOnce(InMemorySpanExporter spans) {
      return SimpleSpanProcessor.create(spans);
    }

    @GetMapping("/call/{model}")
    Mono<String> call(@PathVariable String model) {
      // Reactor restores the request's context for handle(), and by default for no other operator.
      return Mono.just(model)
          .publishOn(Schedulers.boundedElastic())
          .handle((name, sink) -> sink.next(prompt(name).call().content()));
    }

    @GetMapping("/stream/{model}")
    Flux<String> stream(@PathVariable String model) {
      return prompt(model).stream().content();
    }

    /** A scenario of its own makes new series, which take an exemplar at once. */
    @GetMapping("/named/{model}")
    Flux<String> named(@PathVariable String model) {
      return prompt(model).advisors(Scenario.named(model)).stream().content();
    }

    @GetMapping("/model/{model}")
    Flux<String> withoutChatClient(@PathVariable String model) {
      return context.getBean(model, ChatModel.class).stream("Weather?");
    }

    private ChatClient.ChatClientRequestSpec prompt(String model) {
      return ChatClient.create(
              context.getBean(model, ChatModel.class), context.getBean(ObservationRegistry.class))
          .mutate()
          .defaultAdvisors(Scenario.named("overridden"))
          .build()
          .prompt("Weather?")
          .advisors(Scenario.named("forecast"))
          .tools(new Weather());
    }
  }

  public static final class Weather {
    @Tool(description = "Today's weather")
    public String weather() {
      return "21 degrees";
    }
  }

  @BeforeAll
  void start() {
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("boot.expected"));
    Stream<String> models =
        Stream.of("openai", "anthropic", "ollama")
            .flatMap(
                name ->
                    Stream.of(name + ".base-url=" + server.url(), name + ".chat.options.model=m"))
            .map(property -> "spring.ai." + property);
    Stream<String> others =
        Stream.of(
            "spring.ai.openai.api-key=dummy",
            "spring.ai.anthropic.api-key=dummy",
            "spring.main.web-application-type=" + webApplicationType,
            "spring.main.banner-mode=off",
            "logging.level.root=warn",
            "server.address=127.0.0.1",
            "server.port=0",
            "management.tracing.sampling.probability=1",
            "server.shutdown=immediate",
            "management.endpoints.web.exposure.include=prometheus,llmlatency",
            "llm-latency.objectives=duration.p95<30s");
    context =
        SpringApplication.run(
            Application.class,
            Stream.concat(models, others).map("--"::concat).toArray(String[]::new));
  }

  @AfterAll
  void stop() {
    long faults = context.getBean(LlmLatency.class).faultCount();
    context.close();
    server.close();
    assertThat(faults).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "call, openAi, 2, forecast", "call, anthropic, 2, forecast", "call, ollama, 2, forecast",
    "stream, openAi, 2, forecast", "stream, anthropic, 2, forecast", "stream, ollama, 2, forecast",
    "model, openAi, 1, default", "model, anthropic, 1, default", "model, ollama, 1, default"
  })
  void eachStepIsOneModelSpanWithItsPhasesInTheRequestsTrace(
      String how, String provider, int steps, String scenario) throws Exception {
    String trace = UUID.randomUUID().toString().replace("-", "");
    server.requests.clear();

    assertThat(get("/" + how + "/" + provider + "ChatModel", trace)).contains("Sunny");

    assertThat(server.requests)
        .hasSize(steps)
        .flatMap(request -> request.headers().keySet())
        .noneMatch(name -> name.regionMatches(true, 0, "X-LLM-Latency", 0, 13));
    await().untilAsserted(() -> assertCalls(spans(trace), steps, scenario));
  }

  @ParameterizedTest
  @ValueSource(strings = {"openAi", "anthropic", "ollama"})
  void aStreamLeavesItsTraceAsAnExemplar(String provider) throws Exception {
    String trace = UUID.randomUUID().toString().replace("-", "");

    get("/named/" + provider + "ChatModel", trace);

    await()
        .untilAsserted(
            () ->
                assertThat(get("/actuator/prometheus", "1".repeat(32), OPEN_METRICS).lines())
                    .filteredOn(line -> line.contains("_duration_seconds_bucket"))
                    .anyMatch(
                        line ->
                            line.startsWith("gen_ai_client_inference") && line.contains(trace)));
  }

  @Test
  void aCallWithoutSpringAiKeepsItsTokenCounts() {
    context
        .getBean(RestClient.Builder.class)
        .build()
        .post()
        .uri(server.url() + "/v1/chat/completions")
        .header(LlmLatency.SCENARIO_HEADER, "by-hand")
        .body(CHAT)
        .retrieve()
        .body(String.class);

    assertThat(context.getBean(InMemorySpanExporter.class).getFinishedSpanItems())
        .filteredOn(
            span -> "by-hand".equals(span.getAttributes().get(stringKey("llm.latency.scenario"))))
        .isNotEmpty()
        .allMatch(SpringAiTest::hasUsage);
  }

  @Test
  void actuatorServesTheMetricsAndTheSnapshot() throws Exception {
    context.getBean(LlmLatency.class).call("counted").start().end();
    String trace = "1".repeat(32);

    assertThat(get("/actuator/prometheus", trace).lines())
        .filteredOn(line -> line.startsWith("llm_latency_calls_total") && line.contains("counted"))
        .singleElement()
        .asString()
        .endsWith(" 1.0");
    assertThat(get("/actuator/llmlatency", trace))
        .contains("\"objectives\"", "duration.p95<30s", "counted");
    assertThat(get("/actuator/llmlatency", trace, "text/plain"))
        .contains("Where the time goes")
        .endsWith("\n");
  }

  private static void assertCalls(Map<String, SpanData> trace, int steps, String scenario) {
    // What a backend counts as model calls.
    List<SpanData> calls =
        trace.values().stream()
            .filter(span -> span.getAttributes().get(stringKey("gen_ai.request.model")) != null)
            .toList();
    assertThat(calls).hasSize(steps);
    assertThat(trace.values()).noneMatch(span -> span.getName().equals("attempt"));
    for (SpanData call : calls) {
      assertThat(call.getName()).isEqualTo("chat m");
      assertThat(call.getAttributes().get(stringKey("llm.latency.outcome"))).isEqualTo("ok");
      assertThat(call.getAttributes().get(stringKey("llm.latency.scenario"))).isEqualTo(scenario);
      assertThat(call.getAttributes().get(stringKey("gen_ai.provider.name"))).isNotEmpty();
      assertThat(call.getAttributes().asMap().keySet())
          .extracting(key -> key.getKey())
          .doesNotHaveDuplicates();
      assertThat(hasUsage(call)).isTrue();
      assertThat(trace.values())
          .anyMatch(
              phase ->
                  phase.getParentSpanId().equals(call.getSpanId())
                      && phase.getName().equals("network"));
      assertThat(Stream.iterate(call, Objects::nonNull, span -> trace.get(span.getParentSpanId())))
          .anyMatch(span -> span.getKind() == SpanKind.SERVER);
    }
  }

  private static boolean hasUsage(SpanData span) {
    return span.getAttributes().asMap().keySet().stream()
        .anyMatch(key -> key.getKey().startsWith("gen_ai.usage."));
  }

  private Map<String, SpanData> spans(String trace) {
    return context.getBean(InMemorySpanExporter.class).getFinishedSpanItems().stream()
        .filter(span -> span.getTraceId().equals(trace))
        .collect(toMap(SpanData::getSpanId, span -> span, (first, again) -> first));
  }

  private String get(String path, String trace) throws Exception {
    return get(path, trace, "*/*");
  }

  private String get(String path, String trace, String accept) throws Exception {
    String port = context.getEnvironment().getProperty("local.server.port");
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Accept", accept)
            .header("traceparent", "00-" + trace + "-00f067aa0ba902b7-01")
            .build();
    return HttpClient.newHttpClient().send(request, BodyHandlers.ofString()).body();
  }
}
