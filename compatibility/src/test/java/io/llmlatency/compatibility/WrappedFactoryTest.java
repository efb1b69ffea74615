package io.llmlatency.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.spring.RestClientLatency;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.InterceptingClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** Two adapters with a wrapping factory between them, as when the starter adds the outer one. */
class WrappedFactoryTest {
  private static final String CHAT = "{\"model\":\"large\",\"stream\":true,\"messages\":[]}";

  @RegisterExtension final Fixture fixture = new Fixture();
  private final RestClientLatency adapter = RestClientLatency.create(fixture.latency);
  private final ClientHttpRequestFactory bare = new SimpleClientHttpRequestFactory();
  private final HttpGuard guard =
      HttpGuard.builder(QueueGuard.builder(fixture.latency).maxWaiting(1).build())
          .fallbackModel("large", "tiny")
          .build();

  enum Wrapper implements UnaryOperator<ClientHttpRequestFactory> {
    NONE,
    BUFFERING,
    INTERCEPTING,
    BOTH,
    OPAQUE,
    OTHER_PATH;

    @Override
    public ClientHttpRequestFactory apply(ClientHttpRequestFactory inner) {
      return switch (this) {
        case NONE -> inner;
        case BUFFERING -> new BufferingClientHttpRequestFactory(inner);
        case INTERCEPTING ->
            new InterceptingClientHttpRequestFactory(
                inner, List.of((request, body, next) -> next.execute(request, body)));
        case BOTH -> INTERCEPTING.apply(BUFFERING.apply(inner));
        case OPAQUE -> opaque(BUFFERING.apply(inner));
        case OTHER_PATH ->
            (uri, method) -> inner.createRequest(uri.resolve("/eu" + uri.getRawPath()), method);
      };
    }
  }

  @ParameterizedTest
  @EnumSource
  void theInnerAdaptersGuardApplies(Wrapper wrapper) {
    assertOnlyTheSecondCallIsDiverted(
        adapter.instrument(wrapper.apply(adapter.instrument(bare, guard))));
  }

  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "BOTH")
  void theOuterAdaptersGuardApplies(Wrapper wrapper) {
    assertOnlyTheSecondCallIsDiverted(
        adapter.instrument(wrapper.apply(adapter.instrument(bare)), guard));
  }

  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "BOTH")
  void aGuardThatBothAdaptersHaveCountsACallOnce(Wrapper wrapper) {
    assertOnlyTheSecondCallIsDiverted(
        adapter.instrument(wrapper.apply(adapter.instrument(bare, guard)), guard));
  }

  @Test
  void aGuardThatCannotApplyWarnsOnceAndLeavesTheCallsAlone() {
    ClientHttpRequestFactory hidden = Wrapper.INTERCEPTING.apply(adapter.instrument(bare, guard));
    List<String> warnings = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("io.llmlatency");
    logger.setFilter(entry -> !warnings.add(entry.getMessage()));
    try {
      for (int i = 0; i < 2; i++) {
        Task<String> caller = post(adapter.instrument(opaque(hidden)));
        assertThat(answer(fixture.server.accept(), caller).outcome()).isEqualTo(Outcome.OK);
      }
    } finally {
      logger.setFilter(null);
    }

    assertThat(warnings).singleElement().asString().contains("Give the guard to the outer adapter");
  }

  @Test
  void theOuterAdaptersScenarioApplies() {
    ClientHttpRequestFactory factory =
        RestClientLatency.builder(fixture.latency)
            .scenario("summary")
            .build()
            .instrument(Wrapper.INTERCEPTING.apply(adapter.instrument(bare)));
    RestClient.RequestBodySpec request =
        RestClient.builder()
            .requestFactory(factory)
            .build()
            .post()
            .uri(fixture.server.url() + "/v1/chat/completions")
            .body(CHAT);

    Task<String> caller = Task.start(() -> request.retrieve().body(String.class));
    Dialect.OPENAI.serve(fixture.server.accept());
    caller.get();

    assertThat(fixture.call().request().scenario()).isEqualTo("summary");
  }

  /** A wrapper that does not show what it wraps. */
  private static ClientHttpRequestFactory opaque(ClientHttpRequestFactory inner) {
    return (uri, method) -> inner.createRequest(uri, method);
  }

  private void assertOnlyTheSecondCallIsDiverted(ClientHttpRequestFactory factory) {
    Task<String> first = post(factory);
    Conversation waiting = fixture.server.accept();
    Task<String> second = post(factory);
    Conversation diverted = fixture.server.accept();

    assertThat(waiting.body()).isEqualTo(CHAT);
    assertThat(diverted.body()).isEqualTo(CHAT.replace("large", "tiny"));
    assertThat(answer(diverted, second).request().guardDecision()).contains(GuardDecision.DIVERTED);
    assertThat(answer(waiting, first).request().guardDecision()).contains(GuardDecision.ADMITTED);
  }

  private CallRecord answer(Conversation request, Task<String> caller) {
    Dialect.OPENAI.serve(request);
    caller.get();
    CallRecord call = fixture.call();
    assertThat(call.request().scenario()).isEqualTo("chat");
    assertThat(request.headers()).doesNotContainKey(LlmLatency.SCENARIO_HEADER);
    return call;
  }

  private Task<String> post(ClientHttpRequestFactory factory) {
    RestClient.RequestBodySpec request =
        RestClient.builder()
            .requestFactory(factory)
            .build()
            .post()
            .uri(fixture.server.url() + "/v1/chat/completions")
            .header(LlmLatency.SCENARIO_HEADER, "chat")
            .body(CHAT);
    return Task.start(() -> request.retrieve().body(String.class));
  }
}
