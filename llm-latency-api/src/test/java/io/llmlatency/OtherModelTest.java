package io.llmlatency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Usage;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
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

  @ParameterizedTest
  @CsvSource({"gpt-4o, 310", "gpt-4o, 1000", "smart, 310", "smart, 1000"})
  void whatAWrapperReportsAfterItsRequestsAnswerIsNoSecondCall(String model, int millis) {
    List<Consumer<CallRecorder>> reports =
        List.of(
            CallRecorder::token,
            call -> IntStream.range(0, 3).forEach(i -> call.token()),
            call -> call.usage(Usage.of(21, 6)),
            call -> call.fail(new IllegalStateException()));

    for (Consumer<CallRecorder> report : reports) {
      rig.calls.clear();
      int start = 2_000 * reports.indexOf(report);
      wrap(
          call -> {
            answer(model.equals("smart") ? SMART : OWN, start + 300, model);
            rig.clock.at(start + millis);
            report.accept(call);
            call.end();
          });

      assertRecorded(model + " OK");
    }
  }

  @Test
  void oneModelsFailureIsNoAttemptOfTheNextModel() {
    wrap(
        call -> {
          refuse(MINI);
          answer(OWN, 300, "gpt-4o");
          call.end();
        });

    assertRecorded("gpt-4o-mini ERROR", "gpt-4o OK");
    assertThat(rig.calls).allMatch(call -> call.request().attempt() == 1);
  }

  @Test
  void anAnswerFromElsewhereHoldsTheFailedRequestAsItsBackOff() {
    wrap(
        call -> {
          refuse(SMART);
          call.token();
          call.end();
        });

    assertRecorded("gpt-4o OK");
    assertThat(rig.onlyCall().flags()).contains(Flag.BACK_OFF);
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
