package io.llmlatency.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.registry.HttpServiceGroup.ClientType;
import org.springframework.web.service.registry.HttpServiceProxyRegistry;
import org.springframework.web.service.registry.ImportHttpServices;

/** Boot 4's declarative HTTP clients. */
class ServiceGroupsTest {
  private final ModelServer server = new ModelServer();
  private final List<CallRecord> calls = new CopyOnWriteArrayList<>();

  interface Chat {
    @PostExchange("/v1/chat/completions")
    String ask(@RequestBody Map<String, ?> request);
  }

  @EnableAutoConfiguration
  @ImportHttpServices(group = "rest", types = Chat.class)
  @ImportHttpServices(group = "web", types = Chat.class, clientType = ClientType.WEB_CLIENT)
  static class Application {}

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void eachKindIsMeasuredAndKeepsTheApplicationsFactory() {
    AtomicInteger used = new AtomicInteger();
    RestClientHttpServiceGroupConfigurer ownFactory =
        groups ->
            groups.forEachClient(
                (group, builder) ->
                    builder.requestFactory(
                        (uri, method) -> {
                          used.incrementAndGet();
                          return new SimpleClientHttpRequestFactory().createRequest(uri, method);
                        }));
    new ApplicationContextRunner()
        .withUserConfiguration(Application.class)
        .withBean(RestClientHttpServiceGroupConfigurer.class, () -> ownFactory)
        .withBean("calls", CallListener.class, () -> calls::add)
        .withPropertyValues(
            "spring.ai.model.chat=none",
            "spring.ai.openai.base-url=" + server.url(),
            "spring.ai.openai.api-key=dummy",
            "spring.ai.ollama.base-url=" + server.url(),
            "spring.ai.chat.client.enabled=false",
            "spring.http.serviceclient.rest.base-url=" + server.url(),
            "spring.http.serviceclient.web.base-url=" + server.url())
        .run(
            context -> {
              HttpServiceProxyRegistry clients = context.getBean(HttpServiceProxyRegistry.class);
              for (String group : List.of("rest", "web")) {
                assertThat(clients.getClient(group, Chat.class).ask(Map.of("model", group)))
                    .contains("Sunny");
              }
            });

    assertThat(calls)
        .extracting(call -> call.request().model().orElseThrow())
        .containsExactly("rest", "web");
    assertThat(used).hasValue(1);
  }
}
