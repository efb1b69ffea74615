package io.llmlatency.guard;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.CallBuilder;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Flag;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of these leaves calls without a first token for a long time, and none is a queue. */
class LookAlikesTest {
  private static final String TOKEN = "{'choices':[{'delta':{'content':'a'}}]}";
  private static final String USAGE = "{'usage':{'prompt_tokens':9,'completion_tokens':%d%s}}";

  private final Rig rig = new Rig();
  private final QueueGuard guard =
      QueueGuard.builder(rig.latency).maxWaiting(4).maxQueueTime(ofSeconds(1)).build();
  private final List<Object> held = new ArrayList<>();
  private double now;

  @BeforeEach
  void learnFloor() {
    for (int i = 0; i < 20; i++) {
      answer(send(FakeRequest.chat()), 200, 20, "");
    }
  }

  private HttpExchange send(FakeRequest request) {
    HttpExchange exchange = guard.route(describe(request), () -> rig.open(request));
    exchange.awaitingBody();
    held.add(exchange);
    return exchange;
  }

  private CallRequest describe(FakeRequest request) {
    return rig.latency.http().describe(request).orElseThrow();
  }

  private void answer(HttpExchange exchange, double waitMillis, double gapMillis, String usage) {
    now += waitMillis;
    for (int i = 0; i < 20; i++, now += gapMillis) {
      rig.event(exchange, now, TOKEN);
    }
    rig.event(exchange, now, USAGE.formatted(usage.isEmpty() ? 20 : 520, usage));
    rig.event(exchange, now, "[DONE]");
  }

  private void pass(double seconds) {
    now += seconds * 1_000;
    rig.clock.at(now);
  }

  private void everySecond(int times, Runnable call) {
    for (int i = 0; i < times; i++) {
      call.run();
      pass(1);
    }
  }

  private boolean keepsCallsAway() {
    return guard.route(describe(FakeRequest.chat()), () -> false, queued -> true);
  }

  @Test
  void threePlainCallsThatWaitAreAQueue() {
    everySecond(3, () -> send(FakeRequest.chat()));
    pass(1);

    assertThat(keepsCallsAway()).isTrue();
  }

  @Test
  void stragglersThatLaterCallsOvertake() {
    everySecond(2, () -> send(FakeRequest.chat()));
    pass(5);
    assertThat(keepsCallsAway()).isFalse();

    HttpExchange later = send(FakeRequest.chat());
    answer(later, 200, 20, "");
    send(FakeRequest.chat());
    pass(5);
    assertThat(keepsCallsAway()).isFalse();
  }

  @Test
  void butQuickAnswersOfAnotherModelHideNoQueueAndAreNotKeptAway() {
    FakeRequest other = FakeRequest.of("/v1/chat/completions", "{\"model\":\"o\",\"stream\":true}");
    for (int i = 0; i < 3; i++) {
      send(FakeRequest.chat());
      answer(send(other), 200, 20, "");
    }
    pass(2);

    assertThat(keepsCallsAway()).isTrue();
    assertThat(guard.route(describe(other), () -> false, queued -> true)).isFalse();
  }

  @Test
  void butCallsThatTimeOutOneAfterAnotherWereQueued() {
    for (int i = 0; i < 3; i++) {
      HttpExchange exchange = send(FakeRequest.chat());
      pass(10);
      exchange.failed(new SocketTimeoutException());
    }

    assertThat(keepsCallsAway()).isTrue();
  }

  @Test
  void timeoutsThatAreShorterThanTheThreshold() {
    for (int i = 0; i < 5; i++) {
      HttpExchange exchange = send(FakeRequest.chat());
      pass(0.9);
      exchange.failed(new SocketTimeoutException());
    }

    assertThat(keepsCallsAway()).isFalse();
  }

  @Test
  void aColdStart() {
    pass(600);
    List<HttpExchange> first = new ArrayList<>();
    everySecond(3, () -> first.add(send(FakeRequest.chat())));
    pass(10);
    assertThat(keepsCallsAway()).isFalse();

    for (HttpExchange exchange : first) {
      answer(exchange, 0, 10, "");
      assertThat(keepsCallsAway()).isFalse();
    }
  }

  @Test
  void butNoModelTakesForeverToLoad() {
    pass(600);
    everySecond(3, () -> send(FakeRequest.chat()));
    pass(30);

    assertThat(keepsCallsAway()).isTrue();
  }

  @Test
  void reasoningThatTheRequestAsksFor() {
    String body = "{\"model\":\"m\",\"stream\":true,\"reasoning_effort\":\"high\"}";

    everySecond(10, () -> send(FakeRequest.of("/v1/chat/completions", body)));

    assertThat(keepsCallsAway()).isFalse();
  }

  @Test
  void reasoningThatEarlierCallsHaveShown() {
    String reasoned = ",'completion_tokens_details':{'reasoning_tokens':500}";
    answer(send(FakeRequest.chat()), 10_000, 20, reasoned);

    everySecond(10, () -> send(FakeRequest.chat()));

    assertThat(keepsCallsAway()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'previous_response_id':'resp_1'",
        "'prompt':{'id':'pmpt_1'}",
        "'cachedContent':'cachedContents/1'",
        "'input':[{'content':[{'type':'input_file','file_id':'file-1'}]}]",
        "'messages':[{'content':'Hi'},{'content':[{'file':{'file_id':'file-1'}}]}]",
        "'messages':[{'content':[{'source':{'type':'url','url':'https://a.test/b.pdf'}}]}]",
        "'messages':[{'content':[{'document':{'source':{'s3Location':{'uri':'s3://a/b'}}}}]}]",
        "'contents':[{'parts':[{'fileData':{'fileUri':'files/1'}}]}]"
      })
  void smallRequestsThatStandForLargePrompts(String member) {
    String body = "{'model':'m','stream':true,%s}".formatted(member).replace('\'', '"');
    List<HttpExchange> large = new ArrayList<>();

    everySecond(3, () -> large.add(send(FakeRequest.of("/v1/chat/completions", body))));
    pass(10);
    assertThat(keepsCallsAway()).isFalse();

    for (HttpExchange exchange : large) {
      IntStream.range(0, 20).forEach(i -> rig.event(exchange, now += 20, TOKEN));
      rig.event(exchange, now, "{'usage':{'prompt_tokens':90000,'completion_tokens':20}}");
      rig.event(exchange, now, "[DONE]");
      assertThat(keepsCallsAway()).isFalse();
    }
  }

  @Test
  void butAToolThatTakesAFileIsNoStoredInput() {
    String body = "{'model':'m','tools':[{'parameters':{'properties':{'file_id':{'type':'x'}}}}]}";

    CallRequest request = describe(FakeRequest.of("/v1/chat/completions", body.replace('\'', '"')));

    assertThat(request.refersToStoredInput()).isFalse();
  }

  @Test
  void aBufferingProxy() {
    answer(send(FakeRequest.chat()), 10_600, 0, ",'total_tokens':529");

    everySecond(10, () -> send(FakeRequest.chat()));

    assertThat(keepsCallsAway()).isFalse();
  }

  @Test
  void butAShortAnswerInOnePieceDoesNotBlindTheGuard() {
    HttpExchange brief = send(FakeRequest.chat());
    pass(0.2);
    IntStream.range(0, 5).forEach(i -> rig.event(brief, now, TOKEN));
    rig.event(brief, now, "[DONE]");
    assertThat(rig.calls.get(rig.calls.size() - 1).flags()).contains(Flag.BURST);

    threePlainCallsThatWaitAreAQueue();
  }

  @Test
  void answersThatAreNotStreamed() {
    everySecond(10, () -> send(FakeRequest.of("/v1/chat/completions", "{\"model\":\"m\"}")));

    assertThat(keepsCallsAway()).isFalse();
  }

  @Test
  void callersThatAreNotReading() {
    everySecond(10, () -> held.add(rig.open(FakeRequest.chat())));

    assertThat(keepsCallsAway()).isFalse();
  }

  @Test
  void backOff() {
    everySecond(
        10,
        () -> underWrapper(() -> rig.send(FakeRequest.chat()).responseStarted(429, name -> null)));

    assertThat(keepsCallsAway()).isFalse();
  }

  @Test
  void waitingInTheClientsDispatcher() {
    everySecond(10, () -> underWrapper(() -> held.add(rig.latency.http().captureOrigin())));

    assertThat(keepsCallsAway()).isFalse();
  }

  @Test
  void aWrapperAndTheRequestUnderItTakeOnePlace() {
    for (int i = 0; i < 4; i++) {
      assertThat(keepsCallsAway()).isFalse();
      underWrapper(() -> held.add(rig.send(FakeRequest.chat())));
    }

    assertThat(keepsCallsAway()).isTrue();
  }

  private void underWrapper(Runnable request) {
    CallBuilder call = rig.latency.call("m").endpoint("llm.test:443");
    CallRecorder recorder = guard.route(call.request(), call::start);
    held.add(recorder);
    try (CallScope unused = recorder.makeCurrent()) {
      request.run();
    }
  }
}
