package io.llmlatency.compatibility.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.compatibility.testing.GuardedClient;
import io.llmlatency.compatibility.testing.ScriptedServer;
import io.llmlatency.compatibility.testing.Signatures;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.objective.Compliance;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a guard promises in every client, while one call fills the queue. */
class GuardTest {
  private static final String CHAT_PATH = "/v1/chat/completions";
  private static final String CHAT = json("{'model':'large','stream':true,'messages':[]}");

  @RegisterExtension final Fixture fixture = new Fixture();
  private final LlmLatency latency =
      fixture.builder().defaultRules().objectives("chat:duration.p95<9s").build();
  private GuardedClient.Poster client;
  private Task<String> waiting;
  private Conversation held;

  @AfterEach
  void answerTheWaitingCall() {
    Dialect.OPENAI.serve(held);
    waiting.get();
    assertThat(fixture.call().request().guardDecision()).contains(GuardDecision.ADMITTED);
    assertThat(latency.faultCount()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aDivertedCallDiffersOnlyByItsModel(GuardedClient kind) {
    fillQueue(kind, "tiny", CHAT_PATH, CHAT);

    Conversation sent = exchange(CHAT_PATH, Map.of(), CHAT);

    assertThat(sent.body()).isEqualTo(CHAT.replace("large", "tiny"));
    assertThat(sent.headers().keySet()).isEqualTo(held.headers().keySet()).contains("traceparent");
    assertCall("tiny", GuardDecision.DIVERTED);
  }

  @ParameterizedTest
  @EnumSource
  void aModelInThePathIsReplacedThere(GuardedClient kind) {
    String path = "/openai/deployments/large/chat/completions?api-version=1";
    fillQueue(kind, "tiny", path, CHAT);

    Conversation sent = exchange(path, Map.of(), CHAT);

    assertThat(sent.target()).isEqualTo(path.replace("large", "tiny"));
    assertThat(sent.body()).isEqualTo(CHAT.replace("large", "tiny"));
    assertThat(sent.headers().keySet()).isEqualTo(held.headers().keySet());
    assertCall("tiny", GuardDecision.DIVERTED);
  }

  @ParameterizedTest
  @EnumSource
  void aBurstIsCaughtOnAnApisOwnPathBeforeAnyAnswer(GuardedClient kind) {
    fillQueue(kind, "tiny", "/v1/completions", CHAT);

    exchange("/v1/completions", Map.of(), CHAT);

    assertCall("tiny", GuardDecision.DIVERTED);
  }

  @ParameterizedTest
  @EnumSource
  void anotherPathIsGuardedOnceAModelHasAnsweredThere(GuardedClient kind) {
    fillQueue(kind, "tiny", CHAT_PATH, CHAT);

    assertThat(exchange("/llm/completions", Map.of(), CHAT).body()).isEqualTo(CHAT);
    assertThat(fixture.call().request().guardDecision()).isEmpty();
    exchange("/llm/completions", Map.of(), CHAT);
    assertCall("tiny", GuardDecision.DIVERTED);
  }

  static Stream<Arguments> withAndWithoutAFallback() {
    return Stream.of(GuardedClient.values())
        .flatMap(kind -> Stream.of(Arguments.of(kind, "tiny"), Arguments.of(kind, null)));
  }

  @ParameterizedTest
  @MethodSource("withAndWithoutAFallback")
  void otherServicesOnTheSameHostAreLeftAlone(GuardedClient kind, String fallback) {
    fillQueue(kind, fallback, CHAT_PATH, CHAT);

    for (List<String> request :
        List.of(
            List.of("/quotes/api/generate", "{'make':'Toyota','model':'Corolla'}"),
            List.of("/api/generate", "{'make':'Toyota','model':'Corolla'}"),
            List.of("/search/completions", "{'prompt':'red sho'}"))) {
      String body = json(request.get(1));
      Task<String> posting = post(fixture.server, request.get(0), Map.of(), body);
      Conversation sent = fixture.server.accept();
      sent.reply(200, "{}");

      assertThat(posting.get()).isEqualTo("{}");
      assertThat(sent.body()).isEqualTo(body);
      assertThat(sent.headers()).doesNotContainKey("traceparent");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSignedCallIsAdmitted(GuardedClient kind) {
    fillQueue(kind, "tiny", CHAT_PATH, CHAT);
    String url = fixture.server.url() + CHAT_PATH;

    Signatures.assertValid(
        exchange(CHAT_PATH, Signatures.sign(url, Map.of(), CHAT, Instant.EPOCH), CHAT));
    assertCall("large", GuardDecision.ADMITTED);

    assertThat(exchange(CHAT_PATH, Map.of("X-Body-Signature", "dummy"), CHAT).body())
        .isEqualTo(CHAT);
    assertCall("large", GuardDecision.ADMITTED);
  }

  static Stream<Arguments> boundToTheirModel() {
    String chat = "{'model':'large','stream':true,'messages':[]}";
    return Stream.of(GuardedClient.values())
        .flatMap(
            kind ->
                Stream.of(
                    Arguments.of(
                        kind,
                        "/v1beta/models/large:streamGenerateContent",
                        "{'contents':[],'cachedContent':'cachedContents/1'}"),
                    Arguments.of(kind, "/v1/a/g/azure-openai/team/large/chat/completions", chat),
                    Arguments.of(kind, "/v1/projects/p/endpoints/42/chat/completions", chat),
                    Arguments.of(kind, "/model/large/converse-stream", "{'messages':[]}"),
                    Arguments.of(kind, CHAT_PATH, "{'stream':true,'messages':[]}")));
  }

  @ParameterizedTest
  @MethodSource("boundToTheirModel")
  void aCallThatCannotBeGivenAnotherModelIsAdmitted(GuardedClient kind, String path, String body) {
    fillQueue(kind, "tiny", path, json(body));

    Conversation sent = exchange(path, Map.of(), json(body));

    assertThat(sent.target()).isEqualTo(path);
    assertThat(sent.body()).isEqualTo(json(body));
    assertThat(fixture.call().request().guardDecision()).contains(GuardDecision.ADMITTED);
  }

  @ParameterizedTest
  @EnumSource
  void aFallbackForAnyModelReachesNoSecondServer(GuardedClient kind) {
    fillQueue(kind, "tiny", CHAT_PATH, CHAT);
    ScriptedServer ollama = fixture.using(new ScriptedServer());
    String chat = CHAT.replace("large", "llama");

    Task<String> first = post(ollama, "/api/chat", Map.of(), chat);
    Conversation firstSent = ollama.accept();
    Task<String> second = post(ollama, "/api/chat", Map.of(), chat);
    Conversation secondSent = ollama.accept();
    List.of(firstSent, secondSent).forEach(sent -> sent.reply(200, "{\"done\":true}"));
    List.of(first, second).forEach(Task::get);

    assertThat(secondSent.body()).isEqualTo(chat);
    assertCall("llama", GuardDecision.ADMITTED);
    assertCall("llama", GuardDecision.ADMITTED);
  }

  static Stream<Arguments> turningDown() {
    return Stream.of(GuardedClient.values())
        .flatMap(
            kind ->
                Stream.of(
                    Arguments.of(kind, CHAT_PATH, 400),
                    Arguments.of(kind, "/openai/deployments/large/chat/completions", 404)));
  }

  @ParameterizedTest
  @MethodSource("turningDown")
  void aServerThatLacksTheFallbackForAnyModelGetsTheCallAsItWas(
      GuardedClient kind, String path, int status) {
    fillQueue(kind, "tiny", path, CHAT);

    Task<String> posting = post(fixture.server, path, Map.of(), CHAT);
    fixture.server.accept().reply(status, "{}");
    assertCall("tiny", GuardDecision.DIVERTED);
    Conversation again = fixture.server.accept();
    Dialect.OPENAI.serve(again);

    assertThat(posting.get()).contains("scatters");
    assertThat(again.target()).isEqualTo(path);
    assertThat(again.body()).isEqualTo(CHAT);
    assertThat(again.headers().keySet()).isEqualTo(held.headers().keySet());
    assertThat(assertCall("large", GuardDecision.ADMITTED).request().attempt()).isEqualTo(2);
    assertThat(exchange(path, Map.of(), CHAT).body()).isEqualTo(CHAT);
    assertCall("large", GuardDecision.ADMITTED);
  }

  @ParameterizedTest
  @EnumSource
  void aBadRequestDoesNotStopAFallbackThatHasAnswered(GuardedClient kind) {
    fillQueue(kind, "tiny", CHAT_PATH, CHAT);
    exchange(CHAT_PATH, Map.of(), CHAT);
    assertCall("tiny", GuardDecision.DIVERTED);

    Task<String> posting = post(fixture.server, CHAT_PATH, Map.of(), CHAT);
    fixture.server.accept().reply(400, "too long");
    assertThat(posting.failure()).isNotNull();
    assertCall("tiny", GuardDecision.DIVERTED);

    exchange(CHAT_PATH, Map.of(), CHAT);
    assertCall("tiny", GuardDecision.DIVERTED);
  }

  @ParameterizedTest
  @EnumSource
  void aRefusedCallFailsOnceAndMissesItsObjective(GuardedClient kind) {
    fillQueue(kind, null, CHAT_PATH, CHAT);
    String url = fixture.server.url() + CHAT_PATH;
    Task<String> wrapped =
        Task.start(
            () ->
                latency
                    .call("large")
                    .iterate(() -> List.of(client.post(url, Map.of(), CHAT)).iterator())
                    .next());
    assertThat(wrapped.failure()).hasMessageContaining("queued");
    assertThat(post(fixture.server, CHAT_PATH, Map.of(), CHAT).failure())
        .hasMessageContaining("queued");

    assertThat(assertCall("large", GuardDecision.QUEUED).outcome()).isEqualTo(Outcome.ERROR);
    assertThat(assertCall("large", GuardDecision.QUEUED).timeline().sent()).isEmpty();
    Compliance objective = latency.snapshot().objectives().orElseThrow().objectives().get(0);
    assertThat(objective.failed()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void aBurstOfRefusalsSendsNothingAndLeavesTheClientUsable(GuardedClient kind) {
    fillQueue(kind, null, CHAT_PATH, CHAT);

    Stream.generate(() -> post(fixture.server, CHAT_PATH, Map.of(), CHAT))
        .limit(30)
        .toList()
        .forEach(
            posting -> {
              assertThat(posting.failure()).hasMessageContaining("queued");
              assertCall("large", GuardDecision.QUEUED);
            });

    assertThat(exchange("/v1/files", Map.of(), "{}").target()).isEqualTo("/v1/files");
  }

  private void fillQueue(GuardedClient kind, String fallback, String path, String body) {
    client = kind.under(QueueGuard.builder(latency).maxWaiting(1).build(), fallback);
    waiting = post(fixture.server, path, Map.of(), body);
    held = fixture.server.accept();
  }

  /** Makes a call that is answered, and returns what the server got. */
  private Conversation exchange(String path, Map<String, String> headers, String body) {
    Task<String> posting = post(fixture.server, path, headers, body);
    Conversation sent = fixture.server.accept();
    Dialect.OPENAI.serve(sent);
    assertThat(posting.get()).contains("scatters");
    return sent;
  }

  private Task<String> post(
      ScriptedServer server, String path, Map<String, String> headers, String body) {
    return Task.start(() -> client.post(server.url() + path, headers, body));
  }

  private CallRecord assertCall(String model, GuardDecision decision) {
    CallRecord call = fixture.call();
    assertThat(call.request().model()).contains(model);
    assertThat(call.request().guardDecision()).contains(decision);
    return call;
  }

  private static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }
}
