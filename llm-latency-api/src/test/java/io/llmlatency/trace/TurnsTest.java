package io.llmlatency.trace;

import static io.llmlatency.call.TurnPart.AFTER_LAST_CALL;
import static io.llmlatency.call.TurnPart.BEFORE_FIRST_CALL;
import static io.llmlatency.call.TurnPart.BETWEEN_CALLS;
import static io.llmlatency.call.TurnPart.EMBEDDINGS;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Output;
import io.llmlatency.call.Turn;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.diagnosis.Lever;
import io.llmlatency.diagnosis.Saving;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.internal.metrics.CallMetrics;
import io.llmlatency.internal.report.TurnAdvice;
import io.llmlatency.log.CallLog;
import io.llmlatency.log.CallLogReader;
import io.llmlatency.objective.Compliance;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import io.llmlatency.timeout.Hop;
import io.llmlatency.timeout.TimeoutCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TurnsTest {
  private final List<TurnRecord> turns = new ArrayList<>();
  private Path log;
  private Rig rig;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    log = folder.resolve("calls.jsonl");
    CallListener collector =
        new CallListener() {
          @Override
          public void onCall(CallRecord call) {}

          @Override
          public void onTurn(TurnRecord turn) {
            turns.add(turn);
          }
        };
    rig = new Rig(rules().listener(collector).listener(CallLog.open(log)));
  }

  @AfterEach
  void stop() {
    rig.latency.close();
    assertThat(rig.latency.faultCount()).isZero();
    assertThat(Turn.current()).isEmpty();
    assertThat(turns)
        .allMatch(
            turn ->
                turn.parts().values().stream()
                    .reduce(Duration.ZERO, Duration::plus)
                    .equals(turn.duration()));
  }

  private static LlmLatency.Builder rules() {
    return LlmLatency.builder()
        .defaultRules()
        .objectives("turn.p95<5s", "ask:turn_first_answer.p95<3s", "duration.p95<5s")
        .listener(
            TimeoutCheck.builder().hop(Hop.parse("user=total:5s")).logWarnings(false).build());
  }

  @Test
  void aTurnIsTheWholeWaitAndASlowSearchIsItsCause() {
    ask(6_000, 400);

    TurnRecord turn = onlyTurn();
    assertThat(turn.duration()).isEqualTo(ofMillis(8_650));
    assertThat(turn.firstAnswer()).contains(ofMillis(7_200));
    assertThat(turn.calls()).isEqualTo(2);
    assertThat(turn.parts())
        .containsEntry(BEFORE_FIRST_CALL, ofMillis(6_000))
        .containsEntry(EMBEDDINGS, ofMillis(300))
        .containsEntry(BETWEEN_CALLS, ofMillis(400))
        .containsEntry(AFTER_LAST_CALL, ofMillis(50));
    assertThat(summary().findings())
        .containsExactly(
            "Users wait 8.65 s.",
            "6.3 s pass before the first model call, so a faster model would save at most 1.9 s.");
    assertThat(rig.calls).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"0, 3000, 3 s pass between model calls", "100, 100, Model calls take 1.9 s of that."})
  void aSlowToolOrTheModelIsTheCause(long search, long tool, String sentence) {
    ask(search, tool);

    assertThat(summary().findings().get(1)).startsWith(sentence);
  }

  @Test
  void theSlowestTurnsMayHaveAnotherCause() {
    for (int i = 0; i < 20; i++) {
      ask(0, i < 2 ? 9_000 : 0);
    }

    assertThat(summary().findings())
        .contains("Users wait 2.25 s.", "At P95 a turn takes 11.3 s.")
        .last()
        .asString()
        .startsWith("9 s pass between model calls");
  }

  @Test
  void objectivesAndTheCallersTimeoutJudgeTurns() {
    ask(6_000, 400);

    assertThat(rig.latency.snapshot().objectives().orElseThrow().objectives())
        .extracting(result -> result.status() + " of " + result.judged())
        .containsExactly("MISSED of 1", "MISSED of 1", "MET of 2");
    assertThat(rig.latency.snapshot().timeouts().get(0).message())
        .contains("5 s at user is too short for the duration of 8.65 s", "1 of 1 turns");
  }

  @Test
  void aLeverSavesItsShareOfTheModelTime() {
    ask(20_000, 0);
    Diagnosis calls = rig.latency.snapshot().diagnosis().orElseThrow();
    Saving lever =
        calls.savings().stream()
            .filter(each -> each.lever() == Lever.FASTER_MODEL)
            .findFirst()
            .orElseThrow();

    assertThat(new TurnAdvice(summary(), calls).saving(lever).orElseThrow())
        .isBetween(ofMillis(600), ofMillis(950));
    assertThat(new TurnAdvice(summary(), calls).isHardlyShortenedBy(lever)).isTrue();

    ask(0, 0);
    ask(0, 0);
    assertThat(new TurnAdvice(summary(), calls).isHardlyShortenedBy(lever)).isFalse();
  }

  @Test
  void theAnswerStartsFromTurnsAndAdvisesNothingThatHardlyShortensThem() {
    for (int i = 0; i < 5; i++) {
      ask(20_000, 0);
    }

    List<String> summary = rig.latency.snapshot().summary();
    assertThat(summary.get(0)).startsWith("Users typically wait 2");
    assertThat(summary.get(1))
        .startsWith("The cause is not the model")
        .contains("before the first");
    assertThat(rig.latency.snapshot().diagnosis().orElseThrow().advice()).isEmpty();
  }

  @Test
  void thePauseAfterAFailedCallIsABackOffAndNoTool() {
    try (Turn unused = rig.latency.turn("ask")) {
      call(100, 400);
      pass(300);
      rig.latency.call("m").start().fail(new IOException());
      pass(4_000);
      call(100, 400);
    }

    assertThat(onlyTurn().parts())
        .containsEntry(BETWEEN_CALLS, ofMillis(300))
        .containsEntry(TurnPart.CLIENT, ofMillis(4_000));
    assertThat(rig.latency.snapshot().toString()).doesNotContain("tools");
  }

  @Test
  void theLogHasALineForEachCallAndReplaysToTheSameTurns() throws IOException {
    ask(6_000, 400);
    ask(10, 3_000);
    Map<String, Object> live = rig.latency.snapshot().toMap();
    rig.latency.close();

    LlmLatency replay = rules().clock(rig.clock, rig.clock).build();
    try (CallLogReader reader = CallLogReader.open(log, warning -> {})) {
      for (var call = reader.next(); call.isPresent(); call = reader.next()) {
        replay.replay(call.get());
      }
    }
    assertThat(Files.readAllLines(log)).hasSize(4);
    for (String key : List.of("turns", "objectives", "timeouts")) {
      assertThat(replay.snapshot().toMap().get(key)).isNotNull().isEqualTo(live.get(key));
    }
  }

  @Test
  void aTurnWithoutItsEndIsABadLine() throws IOException {
    String line = "{'v':1,'started_at':'2026-01-01T00:00:00Z','outcome':'ok','end_ms':1,'turn':{}}";
    Path file = Files.writeString(log.resolveSibling("bad"), line.replace('\'', '"') + "\n");

    try (CallLogReader reader = CallLogReader.open(file, warning -> {})) {
      assertThatThrownBy(reader::next).hasMessageContaining("\"turn\" must have");
    }
  }

  @Test
  void theHistogramsHaveTheTurnItsFirstAnswerAndItsParts() {
    ask(6_000, 400);
    Map<String, Double> seconds = new HashMap<>();
    new CallMetrics<Void>(
            10,
            series ->
                (exemplar, value) ->
                    seconds.put(
                        series.metric().name() + new TreeMap<>(series.labels()).values(), value))
        .recordTurn(onlyTurn(), null);

    assertThat(seconds)
        .containsEntry("llm.latency.turn.duration[ok, ask]", 8.65)
        .containsEntry("llm.latency.turn.time_to_first_answer[ask]", 7.2)
        .containsEntry("llm.latency.turn.part.duration[ask, embeddings]", 0.3);
  }

  @Test
  void aTurnWithNoModelCallIsNotRecordedAndAnEmbeddingOutsideOneIsNotMeasured() {
    try (Turn unused = rig.latency.turn("ingest")) {
      request("/v1/embeddings", 300);
    }

    assertThat(rig.latency.http().start(FakeRequest.of("/v1/embeddings", "{}"))).isEmpty();
    assertThat(turns).isEmpty();
    assertThat(rig.calls).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "/api/embed, EMBEDDINGS",
    "/openai/deployments/d/embeddings, EMBEDDINGS",
    "/v1beta/models/m:batchEmbedContents, EMBEDDINGS",
    "/model/amazon.titan-embed-text-v2%3A0/invoke, EMBEDDINGS",
    "/v1/publishers/google/models/text-embedding-005:predict, EMBEDDINGS",
    "/v2/rerank, RERANK",
    "/model/cohere.rerank-v3-5%3A0/invoke, RERANK"
  })
  void embeddingsAndRerankingAreKnownByTheirPaths(String path, TurnPart part) {
    try (Turn unused = rig.latency.turn("ask")) {
      request(path, 300);
      call(100, 100);
    }

    assertThat(onlyTurn().parts()).containsEntry(part, ofMillis(300));
    assertThat(rig.calls).hasSize(1);
  }

  @Test
  void callsOnOtherThreadsJoinByAnExecutorOrAHeader() {
    try (Turn turn = rig.latency.turn("ask")) {
      CompletableFuture.runAsync(() -> call(100, 100), turn.wrap(ForkJoinPool.commonPool())).join();
      FakeRequest named = FakeRequest.chat().withHeader(LlmLatency.CALL_HEADER, turn.handle());
      CompletableFuture.runAsync(() -> rig.open(named).closed()).join();
      CompletableFuture.runAsync(() -> call(100, 100)).join();
    }

    assertThat(onlyTurn().calls()).isEqualTo(2);
    assertThat(rig.calls)
        .extracting(call -> call.request().turnId().isPresent())
        .containsExactly(true, true, false);
  }

  @Test
  void anInnerTurnTakesItsCallsAndGivesTheThreadBack() {
    try (Turn outer = rig.latency.turn("outer")) {
      ask(0, 0);
      assertThat(Turn.current()).contains(outer);
    }

    assertThat(onlyTurn().name()).isEqualTo("ask");
  }

  @Test
  void aTurnThatEndedOnAnotherThreadIsNoLongerCurrent() {
    Turn turn = rig.latency.turn("ask");

    CompletableFuture.runAsync(turn::close).join();

    assertThat(Turn.current()).isEmpty();
  }

  @Test
  void aCallInTheBackgroundIsCutAtTheTurnsEndAndIsNotItsAnswer() {
    CallRecorder title;
    try (Turn unused = rig.latency.turn("ask")) {
      call(100, 400);
      title = rig.latency.call("m").start();
      pass(1_000);
    }
    pass(5_000);
    assertThat(turns).isEmpty();
    title.fail(new IOException());

    assertThat(onlyTurn().duration()).isEqualTo(ofMillis(1_500));
    assertThat(onlyTurn().firstAnswer()).contains(ofMillis(100));
    assertThat(onlyTurn().outcome()).isEqualTo(Outcome.OK);
  }

  @Test
  void aRequestThatOnlyStartsAJobIsNoTurn() throws IOException {
    CallRecorder job;
    try (Turn unused = rig.latency.turn("submit")) {
      pass(20);
      job = rig.latency.call("m").start();
      pass(2);
    }
    pass(30_000);
    job.token(Output.ANSWER);
    job.end();
    rig.latency.close();

    assertThat(turns).isEmpty();
    assertThat(Files.readAllLines(log)).singleElement().asString().doesNotContain("turn");
  }

  @Test
  void aCallThatIsStartedOnTheWayOutDoesNotNameTheTurnsScenario() {
    CallRecorder title;
    try (Turn unused = rig.latency.turn("ask")) {
      call(100, 400);
      title = rig.latency.call("m").scenario("title").start();
      pass(10);
    }
    pass(5_000);
    title.end();

    assertThat(onlyTurn().scenario()).isEqualTo("default");
    assertThat(onlyTurn().calls()).isOne();
  }

  @Test
  void aQuickCallThatIsClosedJustAfterItsTurnIsItsAnswer() {
    CallRecorder answer;
    try (Turn unused = rig.latency.turn("ask")) {
      answer = rig.latency.call("m").start();
      pass(20);
      answer.token(Output.ANSWER);
      pass(1);
    }
    pass(1);
    answer.end();

    assertThat(onlyTurn().firstAnswer()).contains(ofMillis(20));
  }

  @Test
  void aTurnWhoseLastCallFailedIsNoFastTurn() {
    try (Turn unused = rig.latency.turn("ask")) {
      rig.latency.call("m").start().fail(new IOException());
    }

    assertThat(onlyTurn().outcome()).isEqualTo(Outcome.ERROR);
    assertThat(summary().typical()).isEmpty();
    assertThat(firstObjective().failed()).isOne();
    assertThat(rig.latency.snapshot().toString()).contains("leave out 1 turn");
  }

  @Test
  void aUserWhoGivesUpDuringAToolHadNoAnswerAndMissesTheObjective() {
    try (Turn turn = rig.latency.turn("ask")) {
      call(100, 100);
      pass(9_000);
      turn.fail(new CancellationException());
    }

    assertThat(onlyTurn().outcome()).isEqualTo(Outcome.CANCELLED);
    assertThat(onlyTurn().firstAnswer()).isEmpty();
    assertThat(firstObjective().slow()).isOne();
  }

  @Test
  void tenThousandCallsStillAddUp() {
    try (Turn unused = rig.latency.turn("batch")) {
      pass(7);
      for (int i = 0; i < 10_000; i++) {
        call(1, 1);
        pass(1);
      }
    }

    assertThat(onlyTurn().calls()).isEqualTo(10_000);
    assertThat(onlyTurn().parts())
        .containsEntry(BEFORE_FIRST_CALL, ofMillis(7))
        .containsEntry(BETWEEN_CALLS, ofMillis(9_999))
        .containsEntry(AFTER_LAST_CALL, ofMillis(1));
  }

  @Test
  void turnsThatNeverEndAreAbandonedWhenThereAreTooManyAndAtTheClose() {
    for (int i = 0; i < 10_005; i++) {
      rig.latency.turn("dropped");
      call(1, 1);
    }
    Turn.clearCurrent();

    assertThat(turns).hasSize(5);
    rig.latency.close();
    assertThat(turns)
        .hasSize(10_005)
        .allMatch(
            turn -> turn.outcome() == Outcome.ABANDONED && turn.duration().equals(ofMillis(2)));
  }

  /** Embeds for 300 ms, and makes calls of 400 and 1,500 ms. */
  private void ask(long searchMillis, long toolMillis) {
    try (Turn unused = rig.latency.turn("ask")) {
      request("/v1/embeddings", 300);
      pass(searchMillis);
      call(100, 300);
      pass(toolMillis);
      call(100, 1_400);
      pass(50);
    }
  }

  private void request(String path, long millis) {
    HttpExchange exchange = rig.send(FakeRequest.of(path, "{\"input\":\"q\"}"));
    pass(millis);
    exchange.bodyEnded();
    exchange.closed();
  }

  private void call(long waitMillis, long decodeMillis) {
    CallRecorder call = rig.latency.call("m").start();
    pass(waitMillis);
    call.token(Output.ANSWER);
    for (int i = 0; i < 10; i++) {
      rig.clock.advance(ofMillis(decodeMillis).dividedBy(10));
      call.token(Output.ANSWER);
    }
    call.end();
  }

  private void pass(long millis) {
    rig.clock.advance(ofMillis(millis));
  }

  private TurnRecord onlyTurn() {
    assertThat(turns).hasSize(1);
    return turns.get(0);
  }

  private TurnSummary summary() {
    return rig.latency.snapshot().traces().orElseThrow().turns().orElseThrow();
  }

  private Compliance firstObjective() {
    return rig.latency.snapshot().objectives().orElseThrow().objectives().get(0);
  }
}
