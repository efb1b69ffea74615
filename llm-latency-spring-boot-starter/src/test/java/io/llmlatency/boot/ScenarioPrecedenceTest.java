package io.llmlatency.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.SimpleLoggerAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class ScenarioPrecedenceTest {
  private static final Scenario OLDER = Scenario.named("older");
  private static final Scenario NEWER = Scenario.named("newer");

  private final List<CallRecord> calls = new CopyOnWriteArrayList<>();

  @EnableAutoConfiguration
  static class Application {}

  @Test
  void aCallsOwnScenarioOverridesItsClientsDefaultWheneverItWasMade() {
    try (ModelServer server = new ModelServer()) {
      new ApplicationContextRunner()
          .withUserConfiguration(Application.class)
          .withBean("calls", CallListener.class, () -> calls::add)
          .withPropertyValues(
              "spring.ai.openai.base-url=" + server.url(),
              "spring.ai.openai.api-key=dummy",
              "spring.ai.anthropic.base-url=" + server.url(),
              "spring.ai.anthropic.api-key=dummy",
              "spring.ai.ollama.base-url=" + server.url())
          .run(context -> context.getBeansOfType(ChatModel.class).values().forEach(this::check));
    }
    assertThat(calls).isNotEmpty();
  }

  private void check(ChatModel model) {
    ChatClient client = ChatClient.builder(model).defaultAdvisors(NEWER).build();
    ChatClient listed =
        ChatClient.builder(model).defaultAdvisors(new SimpleLoggerAdvisor(), NEWER).build();

    assertScenario("older", client.prompt("Hi").advisors(OLDER));
    assertScenario("newer", client.prompt("Hi"));
    assertScenario("older", listed.prompt("Hi").advisors(OLDER));
    assertScenario("older", client.mutate().defaultAdvisors(OLDER).build().prompt("Hi"));
    assertScenario("listed", client.prompt("Hi").advisors(List.of(Scenario.named("listed"))));
    assertScenario("older", client.prompt("Hi").advisors(List.of(OLDER)));
    assertScenario("older", listed.prompt("Hi").advisors(new SimpleLoggerAdvisor(), OLDER));
    assertScenario("older", listed.prompt("Hi").advisors(OLDER, new SimpleLoggerAdvisor()));

    // Each copy of the chain reverses the scenarios in it.
    assertScenario("older", listed.prompt("Hi").advisors(new Copying()).advisors(OLDER));
    assertScenario("made", client.prompt("Hi").advisors(new Copying(), Scenario.named("made")));
  }

  private void assertScenario(String expected, ChatClient.ChatClientRequestSpec request) {
    calls.clear();
    assertThat(request.call().content()).isEqualTo("Sunny");
    assertThat(request.stream().content().collectList().block()).contains("Sunny");

    await().until(() -> calls.size() == 2);
    assertThat(calls).extracting(call -> call.request().scenario()).containsOnly(expected);
  }

  private static final class Copying implements CallAdvisor {
    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
      return chain.copy(this).nextCall(request);
    }

    @Override
    public String getName() {
      return "copying";
    }

    @Override
    public int getOrder() {
      return 0;
    }
  }
}
