package io.llmlatency.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Spring AI 2's streams carry their scenario in a header, which must never reach the provider. */
class ScenarioTest {
  private static final List<String> MODELS = List.of("openAiChatModel", "anthropicChatModel");

  private final ModelServer server = new ModelServer();
  private final List<CallRecord> calls = new CopyOnWriteArrayList<>();
  private final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withUserConfiguration(Application.class)
          .withBean("calls", CallListener.class, () -> calls::add)
          .withPropertyValues(
              "spring.ai.openai.base-url=" + server.url(),
              "spring.ai.openai.api-key=dummy",
              "spring.ai.anthropic.base-url=" + server.url(),
              "spring.ai.anthropic.api-key=dummy",
              "spring.ai.ollama.base-url=" + server.url());

  @EnableAutoConfiguration
  static class Application {}

  @AfterEach
  void noHeaderReachedTheServer() {
    server.close();
    assertThat(server.requests)
        .isNotEmpty()
        .flatMap(request -> request.headers().keySet())
        .noneMatch(name -> name.regionMatches(true, 0, "X-LLM-Latency", 0, 13));
  }

  @Test
  void itDoesNothingWhileTheStarterIsOff() {
    runner
        .withPropertyValues("llm-latency.enabled=false")
        .run(context -> MODELS.forEach(name -> stream(context.getBean(name, ChatModel.class))));

    assertThat(calls).isEmpty();
  }

  @Test
  void itDoesNothingForAModelThatIsBuiltByHand() {
    runner.run(
        context -> {
          OpenAiChatOptions options = context.getBean(OpenAiChatModel.class).getOptions();
          stream(
              OpenAiChatModel.builder()
                  .options(options.mutate().baseUrl(server.url()).apiKey("dummy").build())
                  .build());
        });

    assertThat(calls).isEmpty();
  }

  @Test
  void itReachesAMeasuredModelThroughAWrapper() {
    runner.run(
        context -> {
          for (String name : MODELS) {
            ChatModel model = context.getBean(name, ChatModel.class);
            stream(Proxies.intercept(ChatModel.class, model, call -> call.proceed()));
          }
          await().until(() -> calls.size() == MODELS.size());
        });

    assertThat(calls).extracting(call -> call.request().scenario()).containsOnly("forecast");
  }

  private static void stream(ChatModel model) {
    var answer = ChatClient.create(model).prompt("Weather?").advisors(Scenario.named("forecast"));
    assertThat(answer.stream().content().collectList().block()).contains("Sunny");
  }
}
