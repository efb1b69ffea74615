package io.llmlatency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Usage;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests under a wrapper of {@code gpt-4o} that do not name that model. */
class OtherModelTest {
  private static final String CHAT = "/v1/chat/completions";
  private static final FakeRequest MINI = FakeRequest.of(CHAT, "{\"model\":\"gpt-4o-mini\"}");
  private static final FakeRequest SMART = FakeRequest.of(CHAT, "{\"model\":\"smart\"}");
  private static final FakeRequest OWN = FakeRequest.of(CHAT, "{\"model\":\"gpt-4o\"}");

  private final Rig rig = new Rig();

  @Test
  void aLaterAnswerIsACallOfItsOwnThatWaitedInTheClient() {
    wrap(
        call -> {
          answer(MINI, 300, "gpt-4o-mini-2024-07-18");
          rig.clock.at(1000);
          call.token();
          call.end();
        });

    assertRecorded("gpt-4o-mini OK", "gpt-4o OK");
    assertThat(rig.calls.get(1).phases())
        .contains(entry(Phase.CLIENT, ofMillis(300)), entry(Phase.SERVER, ofMillis(700)));
  }

  @Test
  void aFailureAfterTheOtherModelsAnswerIsRecorded() {
    wrap(
        call -> {
          answer(MINI, 300, "gpt-4o-mini");
          rig.clock.at(1000);
          call.fail(new IllegalStateException());
        });

    assertRecorded("gpt-4o-mini OK", "gpt-4o ERROR");
    assertThat(rig.calls.get(1).phase(Phase.SERVER)).contains(ofMillis(700));
  }

  @Test
  void aStreamCannotComeFromAWholeAnswer() {
    wrap(
        call -> {
          answer(MINI, 300, "gpt-4o-mini");
          call.token();
          call.token();
          call.end();
        });

    assertRecorded("gpt-4o-mini OK", "gpt-4o OK");
  }

  @Test
  void theOtherModelsFailureIsNoAttemptOfTheWrappedCall() {
    wrap(
        call -> {
          refuse(MINI);
          answer(OWN, 300, "gpt-4o");
          call.end();
        });
    wrap(
        call -> {
          refuse(MINI);
          call.token();
          call.end();
        });

    assertRecorded("gpt-4o-mini ERROR", "gpt-4o OK", "gpt-4o-mini ERROR", "gpt-4o OK");
    assertThat(rig.calls).allMatch(call -> call.request().attempt() == 1);
  }

  @Test
  void anInnerWrapperOfTheSameModelRecordsTheCallOnce() {
    wrap(
        call -> {
          answer(MINI, 300, "gpt-4o-mini");
          wrap(CallRecorder::end);
          rig.clock.at(1000);
          call.end();
        });

    assertRecorded("gpt-4o-mini OK", "gpt-4o OK");
  }

  @ParameterizedTest
  @CsvSource({
    "/openai/deployments/prod/chat/completions, prod, gpt-4o-2024-08-06, 1000",
    "/v1/chat/completions, openai/GPT-4o, unknown, 1000",
    "/v1/chat/completions, smart, smart, 310",
    "/v1/chat/completions, smart, smart, 1000"
  })
  void anotherNameForTheModelJoinsWithItsRetries(
      String path, String asked, String answered, int endsAt) {
    FakeRequest request = FakeRequest.of(path, "{\"model\":\"" + asked + "\"}");

    wrap(
        call -> {
          refuse(request);
          answer(request, 300, answered);
          rig.clock.at(endsAt);
          call.end();
        });

    assertRecorded(asked + " OK");
    assertThat(rig.onlyCall().request().attempt()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"20, 5", "40, 10"})
  void anAliasIsOneCallHoweverLateItsCountsAreRepeated(long input, long output) {
    wrap(
        call -> {
          answer(SMART, 200, "smart");
          answer(SMART, 300, "smart");
          rig.clock.at(1000);
          call.token();
          call.usage(Usage.of(input, output));
          call.end();
        });

    assertRecorded("smart OK", "smart OK");
  }

  @ParameterizedTest
  @CsvSource({"20, 6", "21, 5"})
  void otherCountsAreACallOfTheirOwn(long input, long output) {
    wrap(
        call -> {
          answer(MINI, 300, "gpt-4o-mini");
          rig.clock.at(1000);
          call.usage(Usage.of(input, output));
          call.end();
        });

    assertRecorded("gpt-4o-mini OK", "gpt-4o OK");
  }

  @Test
  void aLaterWholeAnswerIsACallOfItsOwn() {
    try (CallRecorder call = rig.latency.call("gpt-4o").notStreamed().start();
        CallScope unused = call.makeCurrent()) {
      answer(MINI, 300, "gpt-4o-mini");
      rig.clock.at(1000);
      call.token();
      call.end();
    }

    assertRecorded("gpt-4o-mini OK", "gpt-4o OK");
  }

  @Test
  void aRequestThatIsNoLlmCallLeavesTheWrapperItsCall() {
    wrap(
        call -> {
          HttpExchange form = rig.start(FakeRequest.of("/api/chat", null));
          form.requestBodySink().orElseThrow().write("text=Hello".getBytes(UTF_8));
          form.requestSent(10);
          form.responseStarted(200, name -> null);
          form.bodyEnded();
          call.fail(new IllegalStateException());
        });

    assertRecorded("gpt-4o ERROR");
    assertThat(rig.onlyCall().reply().httpStatus()).isEmpty();
  }

  private void wrap(Consumer<CallRecorder> work) {
    try (CallRecorder call = rig.latency.call("gpt-4o").start();
        CallScope unused = call.makeCurrent()) {
      work.accept(call);
    }
  }

  private void answer(FakeRequest request, int millis, String model) {
    HttpExchange exchange = rig.send(request);
    exchange.responseStarted(200, name -> null);
    String answer =
        "{'model':'"
            + model
            + "','choices':[{'message':{'content':'x'}}],"
            + "'usage':{'prompt_tokens':20,'completion_tokens':5}}";
    rig.receive(exchange, millis, answer.replace('\'', '"'));
  }

  private void refuse(FakeRequest request) {
    HttpExchange exchange = rig.send(request);
    exchange.responseStarted(429, name -> null);
    exchange.closed();
  }

  private void assertRecorded(String... modelsAndOutcomes) {
    assertThat(rig.calls)
        .extracting(call -> call.request().model().orElseThrow() + " " + call.outcome())
        .containsExactly(modelsAndOutcomes);
    assertThat(rig.latency.faultCount()).isZero();
  }
}
