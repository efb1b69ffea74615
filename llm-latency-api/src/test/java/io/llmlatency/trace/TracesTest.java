package io.llmlatency.trace;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.Flag;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Made;
import io.llmlatency.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TracesTest {
  private final Traces traces = Traces.wholeRun();
  private final LlmLatency latency = LlmLatency.builder().listener(traces).build();

  @Test
  void aTurnIsItsCallsAndTheTimeBetweenThem() {
    for (int i = 0; i < 5; i++) {
      call(i * 0.725, "t").into(latency);
    }

    TurnRecord turn = onlyTurn();
    assertThat(turn.calls()).isEqualTo(5);
    assertThat(turn.duration()).isEqualTo(ofMillis(3_200));
    assertThat(turn.parts()).containsEntry(TurnPart.BETWEEN_CALLS, ofMillis(1_700));
    assertThat(turn.parts()).containsEntry(TurnPart.DECODE, ofMillis(1_000));
    assertThat(latency.snapshot().toString())
        .contains(
            "Counted from its first call, a turn takes 3.2 s. 1.7 s pass between model calls",
            "each turn begins at its first call");
    assertThat(latency.snapshot().toJson())
        .contains("\"between_calls_ms\":1700.0", "\"begins_at_first_call\":true");
  }

  @Test
  void timeInParallelCallsCountsOnceForTheOneThatEndsLast() {
    call(0, "t").into(latency);
    call(0.15, "t").queue(1_000).into(latency);
    call(0.2, "t").into(latency);

    TurnRecord turn = onlyTurn();
    assertThat(turn.duration()).isEqualTo(ofMillis(1_450));
    assertThat(turn.parts()).doesNotContainKey(TurnPart.BETWEEN_CALLS);
    assertThat(turn.parts())
        .containsEntry(TurnPart.QUEUE, ofMillis(1_000))
        .containsEntry(TurnPart.PREFILL, ofMillis(180))
        .containsEntry(TurnPart.DECODE, ofMillis(250));
    assertThat(turn.parts().values().stream().reduce(Duration::plus)).contains(turn.duration());
  }

  @Test
  void callsInTracesOfTheirOwnAreATurnByTheCallersId() {
    call(0, "a").request(request -> request.id("question-1")).into(latency);
    call(1, "b").request(request -> request.id("question-1")).into(latency);
    call(2, "c").request(request -> request.id("question-2")).into(latency);

    assertThat(onlyTurn()).returns("question-1", TurnRecord::id).returns(2, TurnRecord::calls);
  }

  @Test
  void neitherARetryNorAnIdThatIsUsedAgainMuchLaterMakesATurn() {
    call(0, "t").into(latency);
    call(1, "t").request(request -> request.attempt(2)).into(latency);
    call(3_600, "t").into(latency);

    assertThat(traces.snapshot().turns()).isEmpty();
  }

  @Test
  void aWrappedCallThatHoldsItsOwnRetryIsOneOfATurnsCalls() {
    call(0, "t").into(latency);
    call(1, "t").request(request -> request.attempt(2)).flag(Flag.BACK_OFF).into(latency);

    assertThat(onlyTurn().calls()).isEqualTo(2);
  }

  @Test
  void aBusyServicesSlowestTraceIsKeptForTheWholeWindow() {
    LlmLatency running =
        LlmLatency.builder().clock(new FakeClock().at(60_000), () -> 0).defaultRules().build();
    call(0, "slowest").queue(9_000).into(running);
    for (int i = 0; i < 3_000; i++) {
      call(10 + i / 100.0, "t" + i).into(running);
    }

    assertThat(running.snapshot().traces().orElseThrow().slowCalls().get(0).request().traceId())
        .contains("slowest");
  }

  @Test
  void slowCallsAreOfDifferentTracesAndOutlastTheRoomForTurns() {
    call(0, "slowest").queue(9_000).into(latency);
    call(1, "slowest").queue(8_000).into(latency);
    call(2, "second").queue(7_000).into(latency);
    Made.at(3).queue(60_000).into(latency);
    for (int i = 0; i < 50_010; i++) {
      call(10 + i, "t" + i).queue(i == 50_000 ? 6_000 : 0).into(latency);
    }

    assertThat(traces.snapshot().slowCalls())
        .extracting(call -> call.request().traceId())
        .containsExactly(Optional.of("slowest"), Optional.of("second"), Optional.of("t50000"));
    assertThat(traces.snapshot().partial()).isTrue();
  }

  @Test
  void theDefaultRulesShowTheLastFiveMinutes() {
    FakeClock clock = new FakeClock();
    LlmLatency running = LlmLatency.builder().clock(clock, () -> 0).defaultRules().build();
    call(0, "t").into(running);
    call(1, "t").into(running);

    clock.at(10_000);
    assertThat(running.snapshot().traces().orElseThrow().turns()).isPresent();
    clock.at(370_000); // The window moves in steps of a minute.
    assertThat(running.snapshot().traces())
        .contains(new TraceSnapshot(Optional.empty(), List.of(), List.of(), false));
  }

  @ParameterizedTest
  @CsvSource({
    "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01, 4bf92f3577b34da6a3ce929d0e0e4736",
    "00-00000000000000000000000000000000-00f067aa0ba902b7-01,",
    "something else,"
  })
  void withoutATracerTheTraceIdIsTheRequestsOwn(String traceparent, String traceId) {
    Rig rig = new Rig();
    rig.open(FakeRequest.chat().withHeader("traceparent", traceparent)).closed();

    assertThat(rig.onlyCall().request().traceId()).isEqualTo(Optional.ofNullable(traceId));
  }

  @ParameterizedTest
  @CsvSource({"00, false", "01, true", "02, false", "03, true"})
  void withoutATracerTheRequestsFlagsTellWhetherItWasSampled(String flags, boolean sampled) {
    Rig rig = new Rig();
    String traceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-" + flags;
    rig.open(FakeRequest.chat().withHeader("traceparent", traceparent)).closed();

    assertThat(rig.onlyCall().request().traceSampled()).isEqualTo(sampled);
  }

  /** A call of 300 ms. */
  private static Made call(double second, String traceId) {
    return Made.at(second)
        .network(10)
        .prefill(90)
        .decode(200)
        .request(request -> request.traceId(traceId));
  }

  private TurnRecord onlyTurn() {
    TurnSummary turns = traces.snapshot().turns().orElseThrow();
    assertThat(turns.count()).isOne();
    return turns.longest().get(0);
  }
}
