package io.llmlatency.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.guard.QueuedException;
import io.llmlatency.objective.Objectives;
import io.llmlatency.spring.RestClientLatency;
import io.llmlatency.spring.WebClientLatency;
import io.llmlatency.timeout.TimeoutCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;

class AutoConfigurationTest {
  private static final String CHAT_PATH = "/v1/chat/completions";

  private final ModelServer server = new ModelServer();
  private final List<CallRecord> calls = new CopyOnWriteArrayList<>();
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(LlmLatencyAutoConfiguration.class))
          .withBean(WebClient.Builder.class, WebClient::builder)
          .withBean("calls", CallListener.class, () -> calls::add);

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void itNeedsNoTracingActuatorOrSpringAi() {
    runner
        .withClassLoader(
            new FilteredClassLoader(
                "io.opentelemetry",
                "io.micrometer.core",
                "org.springframework.boot.actuate",
                "org.springframework.ai",
                "okhttp3"))
        .run(
            context -> {
              assertThat(client(context, "rest").apply("m")).contains("Sunny");

              assertThat(calls)
                  .singleElement()
                  .extracting(call -> call.reply().usage().outputTokens().orElseThrow())
                  .isEqualTo(3L);
              assertThat(context.getBean(LlmLatency.class).snapshot().diagnosis()).isPresent();
            });
  }

  @Test
  void aClientKeepsTheFactoryThatItSetsLastAndIsStillMeasured() {
    AtomicInteger used = new AtomicInteger();
    runner.run(
        context -> {
          RestClient client =
              context
                  .getBean(RestClient.Builder.class)
                  .clone()
                  .requestFactory(
                      (uri, method) -> {
                        used.incrementAndGet();
                        return new SimpleClientHttpRequestFactory().createRequest(uri, method);
                      })
                  .build();
          client
              .post()
              .uri(server.url() + CHAT_PATH)
              .body(Map.of("model", "m"))
              .retrieve()
              .body(Map.class);

          assertThat(used).hasValue(1);
          assertThat(calls)
              .singleElement()
              .satisfies(call -> assertThat(call.request().model()).contains("m"));
          assertThat(calls.get(0).outcome()).hasToString("OK");
        });
  }

  @Test
  void anUploadIsNeitherBufferedNorRecordedEvenUnderAGuard() {
    runner
        .withPropertyValues("llm-latency.guard.max-waiting=1")
        .run(
            context -> {
              context
                  .getBean(RestClient.Builder.class)
                  .build()
                  .post()
                  .uri(server.url() + "/v1/files")
                  .body(Map.of("a", "b"))
                  .retrieve()
                  .toBodilessEntity();

              assertThat(server.requests.get(0).headers().getFirst("Transfer-Encoding"))
                  .isEqualTo("chunked");
              assertThat(calls).isEmpty();
            });
  }

  @Test
  void aBodyThatIsWrittenByHandIsRead() {
    runner.run(
        context -> {
          context
              .getBean(RestClient.Builder.class)
              .build()
              .post()
              .uri(server.url() + CHAT_PATH)
              .body(out -> out.write("{\"model\":\"m\"}".getBytes(UTF_8)))
              .retrieve()
              .body(String.class);

          assertThat(server.requests.get(0).body()).isEqualTo("{\"model\":\"m\"}");
          assertThat(calls.get(0).request().model()).contains("m");
        });
  }

  @Test
  void aReactiveBodyIsReadAsItPasses() {
    Flux<byte[]> pieces =
        Flux.just("{\"input\":\"", "x".repeat(500_000), "\",\"model\":\"m\"}")
            .map(text -> text.getBytes(UTF_8));
    runner.run(
        context -> {
          context
              .getBean(WebClient.Builder.class)
              .build()
              .post()
              .uri(server.url() + CHAT_PATH)
              .body(pieces, byte[].class)
              .retrieve()
              .bodyToMono(String.class)
              .block();

          assertThat(calls.get(0).request().model()).contains("m");
          assertThat(calls.get(0).request().bytes())
              .contains((long) server.requests.get(0).body().length());
        });
  }

  static class ListenerWithAClient {
    @Bean
    CallListener notifier(RestClient.Builder builder) {
      RestClient client = builder.build();
      return call -> assertThat(client).isNotNull();
    }
  }

  @Test
  void aListenerMayUseAnHttpClient() {
    runner
        .withUserConfiguration(ListenerWithAClient.class)
        .run(context -> assertThat(context).hasNotFailed());
  }

  @ParameterizedTest
  @ValueSource(strings = {"rest", "web"})
  void aCallThatABeanMakesAsItStartsIsMeasured(String kind) {
    runner
        .withInitializer(
            context ->
                ((GenericApplicationContext) context)
                    .registerBean("warmUp", String.class, () -> client(context, kind).apply("m")))
        .run(context -> assertThat(context.getBean("warmUp", String.class)).contains("Sunny"));

    assertThat(calls).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "rest, enabled=true",
    "web, enabled=true",
    "rest, guard.max-waiting=9",
    "web, guard.max-waiting=9"
  })
  void aCallThatCannotConnectNamesItsModel(String kind, String property) {
    server.close();
    runner
        .withPropertyValues("llm-latency." + property)
        .run(
            context ->
                assertThatThrownBy(() -> client(context, kind).apply("large"))
                    .hasMessageContaining("refused"));

    assertThat(calls).hasSize(1);
    assertThat(calls.get(0).request().model()).contains("large");
    assertThat(calls.get(0).timeline().sent()).isEmpty();
  }

  /** This relies on Spring's fields, and here it runs on both Spring 6 and 7. */
  @Test
  void textThatCannotBeSentNamesItsModel() {
    String url = server.url() + CHAT_PATH;
    String text = "{\"model\":\"large\"}";
    server.close();
    runner.run(
        context -> {
          var rest = context.getBean(RestClient.Builder.class).build().post().uri(url).body(text);
          var web =
              context.getBean(WebClient.Builder.class).build().post().uri(url).bodyValue(text);
          assertThatThrownBy(rest.retrieve()::toBodilessEntity).hasMessageContaining("refused");
          assertThatThrownBy(web.retrieve().toBodilessEntity()::block)
              .hasMessageContaining("refused");
        });

    assertThat(calls)
        .extracting(call -> call.request().model().orElse(null))
        .containsExactly("large", "large");
  }

  @Test
  void theApplicationsOwnInstanceIsUsed() {
    List<CallRecord> own = new CopyOnWriteArrayList<>();
    runner
        .withBean("own", LlmLatency.class, () -> LlmLatency.builder().listener(own::add).build())
        .run(context -> assertThat(client(context, "web").apply("m")).contains("Sunny"));

    assertThat(own).hasSize(1);
    assertThat(calls).isEmpty();
  }

  @Test
  void theApplicationsOwnRuleWinsAndItsCustomizerIsApplied() {
    Objectives own = Objectives.create("ttft.p50<1s");
    runner
        .withPropertyValues("llm-latency.objectives=ttft.p95<2s")
        .withBean(Objectives.class, () -> own)
        .withBean(
            LlmLatencyCustomizer.class,
            () -> builder -> builder.scenarioForPromptsFrom(0, "customized"))
        .run(
            context -> {
              assertThat(client(context, "rest").apply("m")).contains("Sunny");

              assertThat(context.getBean(LlmLatency.class).context().listeners(Objectives.class))
                  .containsExactly(own);
              assertThat(calls.get(0).request().scenario()).isEqualTo("customized");
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "off"})
  void itCanBeSwitchedOff(String value) {
    runner
        .withPropertyValues("llm-latency.enabled=" + value)
        .run(
            context ->
                assertThat(context)
                    .doesNotHaveBean(LlmLatency.class)
                    .doesNotHaveBean(Adapters.class));
  }

  @Test
  void theEndpointExistsOnlyWhenItIsExposed() {
    runner.run(context -> assertThat(context).doesNotHaveBean(LlmLatencyEndpoint.class));
    runner
        .withPropertyValues("management.endpoints.web.exposure.include=llmlatency")
        .run(context -> assertThat(context).hasSingleBean(LlmLatencyEndpoint.class));
  }

  @Test
  void propertiesSetTheRulesAndTheLog(@TempDir Path directory) throws IOException {
    Path log = directory.resolve("new/calls.jsonl");
    runner
        .withPropertyValues(
            "llm-latency.objectives=ttft.p95<2s, duration.p50<9s",
            "llm-latency.timeouts=lb=total:30s,nginx",
            "llm-latency.scenarios-by-prompt-tokens.long-prompt=5",
            "llm-latency.scenarios-by-prompt-tokens.huge=5000",
            "llm-latency.call-log=" + log)
        .run(
            context -> {
              assertThat(client(context, "rest").apply("m")).contains("Sunny");

              LlmLatency latency = context.getBean(LlmLatency.class);
              assertThat(latency.snapshot().toJson()).contains("ttft.p95<2s", "duration.p50<9s");
              assertThat(latency.context().listeners(TimeoutCheck.class).get(0).headroom().keySet())
                  .extracting(hop -> hop.name())
                  .contains("lb", "nginx");
            });

    assertThat(Files.readString(log)).hasLineCount(1).contains("long-prompt");
  }

  @ParameterizedTest
  @CsvSource({
    "enabled, flase",
    "objectives, fast",
    "objective, ttft.p95<1s",
    "timeouts, lb=soon",
    "call-log, .",
    "exclude, https://mail.test",
    "scenarios-by-prompt-tokens.long, -1",
    "guard.max-waiting, 0",
    "guard.max-queue-time, soon"
  })
  void aBadPropertyStopsStartUpWithItsName(String name, String value) {
    runner
        .withPropertyValues("llm-latency." + name + "=" + value)
        .run(
            context ->
                assertThat(context).getFailure().hasStackTraceContaining("llm-latency." + name));
  }

  @Test
  void everyPropertyHasMetadata() throws IOException {
    Path file = Path.of("target/classes/META-INF/spring-configuration-metadata.json");

    assertThat(Files.readString(file))
        .contains(
            "llm-latency.objectives",
            "Latency objectives",
            "llm-latency.guard.fallback-model",
            "Model on the same server");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rest", "web"})
  void theGuardDivertsToTheFallbackModel(String kind) {
    runner
        .withPropertyValues(
            "llm-latency.guard.max-waiting=1", "llm-latency.guard.fallback-model=small")
        .run(
            context ->
                whileOneWaits(
                    client(context, kind),
                    () -> assertThat(client(context, kind).apply("large")).contains("Sunny")));

    assertThat(server.requests.get(1).body()).contains("\"model\":\"small\"");
    assertThat(server.requests.get(1).headers().getFirst("Content-Type"))
        .startsWith("application/json");
    assertThat(calls)
        .extracting(
            call ->
                call.request().model().orElseThrow()
                    + " "
                    + call.request().guardDecision().orElseThrow())
        .containsExactly("small DIVERTED", "hold ADMITTED");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rest", "web"})
  void eachModelHasItsOwnFallback(String kind) {
    runner
        .withPropertyValues(
            "llm-latency.guard.max-waiting=1",
            "llm-latency.guard.fallback-models.gpt-4.1=gpt-4.1-mini",
            "llm-latency.guard.fallback-models[meta/llama-70b]=meta/llama-8b")
        .run(
            context ->
                whileOneWaits(
                    client(context, kind),
                    () ->
                        List.of("gpt-4.1", "meta/llama-70b", "other")
                            .forEach(
                                model ->
                                    assertThat(client(context, kind).apply(model))
                                        .contains("Sunny"))));

    assertThat(calls)
        .extracting(call -> call.request().model().orElseThrow())
        .containsExactly("gpt-4.1-mini", "meta/llama-8b", "other", "hold");
  }

  @Test
  void withSeveralChatModelsAFallbackForAnyModelReachesNone() {
    ChatModel model = prompt -> null;
    runner
        .withBean("openAi", ChatModel.class, () -> model)
        .withBean("ollama", ChatModel.class, () -> model)
        .withPropertyValues(
            "llm-latency.guard.max-waiting=1", "llm-latency.guard.fallback-model=small")
        .run(
            context ->
                whileOneWaits(
                    client(context, "web"),
                    () -> assertThat(client(context, "web").apply("llama")).contains("Sunny")));

    assertThat(server.requests.get(1).body()).contains("llama");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rest", "web"})
  void anExcludedHostIsNotMeasured(String kind) {
    runner
        .withPropertyValues("llm-latency.exclude=/courses, 127.0.0.1")
        .run(context -> assertThat(client(context, kind).apply("m")).contains("Sunny"));

    assertThat(calls).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rest", "web"})
  void withoutAFallbackTheGuardRefuses(String kind) {
    runner
        .withPropertyValues("llm-latency.guard.max-waiting=1")
        .run(
            context ->
                whileOneWaits(
                    client(context, kind),
                    () ->
                        assertThatThrownBy(() -> client(context, kind).apply("large"))
                            .isInstanceOf(QueuedException.class)));

    assertThat(server.requests).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rest", "web"})
  void aGuardOfTheApplicationsOwnAppliesBelowTheStarter(String kind) {
    runner.run(
        context -> {
          LlmLatency latency = context.getBean(LlmLatency.class);
          QueueGuard queue = QueueGuard.builder(latency).maxWaiting(1).build();
          HttpGuard guard = HttpGuard.builder(queue).fallbackModel("large", "small").build();
          ClientHttpRequestFactory factory =
              RestClientLatency.create(latency)
                  .instrument(new SimpleClientHttpRequestFactory(), guard);
          UnaryOperator<String> client =
              kind.equals("rest")
                  ? asking(
                      context.getBean(RestClient.Builder.class).requestFactory(factory).build())
                  : asking(
                      context
                          .getBean(WebClient.Builder.class)
                          .build()
                          .mutate()
                          .filter(WebClientLatency.create(latency).filter(guard))
                          .build());

          whileOneWaits(client, () -> assertThat(client.apply("large")).contains("Sunny"));
        });

    assertThat(calls)
        .extracting(call -> call.request().model().orElseThrow())
        .containsExactly("small", "hold");
  }

  @ParameterizedTest
  @CsvSource({
    "management.endpoints.web.exposure.include=llmlatency, at Actuator's endpoint llmlatency.",
    "llm-latency.call-log=target/start-up.jsonl, run: llm-latency report target/start-up.jsonl",
    "llm-latency.enabled=true, or set llm-latency.call-log."
  })
  void startUpSaysWhereToReadTheDiagnosis(String property, String where) {
    List<String> lines = new ArrayList<>();
    Logger logger = Logger.getLogger("io.llmlatency");
    logger.setLevel(Level.INFO); // An application that ran earlier may have raised the root's.
    logger.setFilter(line -> lines.add(line.getMessage()));
    try {
      runner.withPropertyValues(property).run(context -> assertThat(context).hasNotFailed());
    } finally {
      logger.setFilter(null);
      logger.setLevel(null);
    }

    assertThat(lines).singleElement().asString().startsWith("Measuring LLM calls").endsWith(where);
  }

  private void whileOneWaits(UnaryOperator<String> client, Runnable action) {
    CompletableFuture<String> waiting = CompletableFuture.supplyAsync(() -> client.apply("hold"));
    await().until(() -> server.requests.size() == 1);
    action.run();
    server.release.complete(null);
    waiting.join();
  }

  /** Returns a function from a model's name to its streamed answer. */
  private UnaryOperator<String> client(ApplicationContext context, String kind) {
    return kind.equals("rest")
        ? asking(context.getBean(RestClient.Builder.class).build())
        : asking(context.getBean(WebClient.Builder.class).build());
  }

  private UnaryOperator<String> asking(RestClient client) {
    return model ->
        client
            .post()
            .uri(server.url() + CHAT_PATH)
            .body(Map.of("model", model, "stream", true))
            .retrieve()
            .body(String.class);
  }

  private UnaryOperator<String> asking(WebClient client) {
    return model ->
        client
            .post()
            .uri(server.url() + CHAT_PATH)
            .bodyValue(Map.of("model", model, "stream", true))
            .retrieve()
            .bodyToMono(String.class)
            .block();
  }
}
