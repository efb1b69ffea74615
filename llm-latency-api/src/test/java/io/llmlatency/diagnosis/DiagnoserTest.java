package io.llmlatency.diagnosis;

import static io.llmlatency.testing.Made.lognormal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.Durations;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.testing.Made;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnoserTest {
  private final SplittableRandom random = new SplittableRandom(1);
  private Diagnoser.Builder builder = Diagnoser.builder().wholeRun();

  @Test
  void namesTheQueueAndSaysWhatAFasterModelWouldNotDo() {
    Diagnosis diagnosis =
        diagnose(100, i -> Made.at(10 * i).prefill(1_160).queue(7_100).decode(800).tokens(500, 50));

    assertThat(diagnosis)
        .hasToString(
            """
            A typical call takes 9.1 s, and its largest phase is queue (78%).
            By estimate, its time is at least 78% load (78% queue, 0% slowdown) and 22% work or \
            load; in the slowest 5%, 78% is load.
            The slowest 5% take 9.1 s or more, and their largest phase is queue (78%).
            The server is busy: its own timings show a queue. Even its fastest calls may hold \
            load.
            To tell work from load, give this library the address of the server's metrics \
            (llm-latency.server-metrics, serverMetrics(...) or probe --server-metrics).
            More capacity or a fallback, enough to remove the load, would cut \
            P50 from 9.1 s to 2 s and P95 from 9.1 s to 2 s, or further.""");
    assertThat(saving(diagnosis, Lever.FASTER_MODEL).text())
        .isEqualTo(
            "A model twice as fast would cut P50 from 9.1 s to 8.7 s and P95 from 9.1 s to 8.7 s;"
                + " 78% of the slowest calls' time is queue.");
  }

  @Test
  void theSlowestCallsMayHaveAnotherCauseThanTheTypical() {
    Diagnosis diagnosis =
        diagnose(
            200,
            i ->
                Made.at(i)
                    .prefill(i % 10 == 0 ? 9_000 : 100)
                    .tokens(i % 10 == 0 ? 90_000 : 1_000, 50));

    assertThat(diagnosis.typical().mainPhase()).isEqualTo(Phase.DECODE);
    assertThat(diagnosis.slowest().orElseThrow().share(Phase.PREFILL))
        .isCloseTo(9_000.0 / 10_040, within(1e-9));
    assertThat(advised(diagnosis))
        .containsExactly(Lever.PREFIX_CACHE, Lever.SHORTER_PROMPTS, Lever.SHORTER_ANSWERS);
  }

  @Test
  void aSavingIsWorkedOutCallByCall() {
    double[] queues = random.doubles(1_000, 0, 5_000).toArray();
    double[] decodes = random.doubles(1_000, 100, 5_000).toArray();
    Diagnosis diagnosis = diagnose(1_000, i -> Made.at(i).queue(queues[i]).decode(decodes[i]));

    double[] halved =
        IntStream.range(0, 1_000).mapToDouble(i -> 240 + queues[i] + decodes[i] / 2).toArray();
    Arrays.sort(halved);
    assertThat(Durations.toMillis(saving(diagnosis, Lever.SHORTER_ANSWERS).p95().orElseThrow()))
        .isCloseTo(halved[949], within(halved[949] / 100));
  }

  @ParameterizedTest
  @CsvSource({"10000, 10, true", "10000, 30, false", "1000, 0.5, false"})
  void aFasterModelNeedsMostOfTheTimeAndTenTimesThePace(
      double decode, double otherPace, boolean advised) {
    builder = builder.alternative("small", Durations.ofMillis(otherPace));
    Diagnosis diagnosis =
        diagnose(50, i -> Made.at(i).prefill(1_500).decode(decode).tokens(500, 101));

    Saving saving = saving(diagnosis, Lever.FASTER_MODEL);
    assertThat(saving.advised()).isEqualTo(advised);
    assertThat(saving.p50()).contains(Durations.ofMillis(1_540 + 100 * otherPace));
  }

  @Test
  void noChangeOfModelIsAdvisedWithoutAnAlternative() {
    assertThat(advised(diagnose(50, i -> Made.at(i).decode(30_000).tokens(500, 101))))
        .containsExactly(Lever.SHORTER_ANSWERS);
  }

  @Test
  void aNoisyServerWithNoQueueGetsNoAdviceOnCapacity() {
    Diagnosis diagnosis =
        diagnose(
            2_000,
            i -> estimated(i, random.nextInt(30)).prefill(lognormal(random, 800, 0.8)).decode(100));

    assertThat(diagnosis.estimated()).isTrue();
    assertThat(diagnosis.typical().load().orElseThrow().load()).isZero();
    assertThat(diagnosis.toString()).contains("may be busy: the wait varies widely");
    assertThat(advised(diagnosis)).doesNotContain(Lever.CAPACITY);
  }

  @Test
  void anEstimatedQueueThatRisesWithLoadIsReal() {
    Diagnosis diagnosis =
        diagnose(
            300,
            i -> {
              int others = i < 100 ? 0 : random.nextInt(30);
              return estimated(i, others)
                  .prefill(lognormal(random, 300, 0.3))
                  .queue(Math.max(0, others - 4) * 300);
            });

    assertThat(advised(diagnosis)).startsWith(Lever.CAPACITY);
    assertThat(diagnosis.findings().get(2)).endsWith("queue (85%, estimated).");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCrowdedBatchIsLoadThoughItsTimeIsDecode(boolean streamed) {
    Diagnosis diagnosis = diagnose(400, i -> hosted(i, streamed, i < 100 ? 12 : 40, 0));

    assertThat(diagnosis.typical().mainPhase()).isEqualTo(Phase.DECODE);
    assertThat(diagnosis.typical().load().orElseThrow().slowdown()).isBetween(0.5, 0.7);
    assertThat(advised(diagnosis)).containsExactly(Lever.CAPACITY);
    assertPromise(diagnosis, Lever.CAPACITY, 40 + 300 + 200 * 12);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void reasoningIsCutByLessReasoningAndNotByShorterAnswers(boolean streamed) {
    Diagnosis diagnosis = diagnose(400, i -> hosted(i, streamed, 12, 0.9));

    assertThat(diagnosis.loaded()).isFalse();
    assertThat(advised(diagnosis)).startsWith(Lever.LESS_REASONING);
    assertPromise(diagnosis, Lever.LESS_REASONING, 40 + 300 + 110 * 12);
    assertPromise(diagnosis, Lever.SHORTER_ANSWERS, 40 + 300 + 190 * 12);
  }

  @Test
  void noCacheSavesFixedOverhead() {
    Diagnosis diagnosis =
        diagnose(
            400,
            i ->
                Made.at(10 * i)
                    .unreported()
                    .tokens(random.nextInt(20, 400), 15)
                    .prefill(lognormal(random, 450, 0.15))
                    .decode(45));

    assertThat(diagnosis.advice()).isEmpty();
    assertThat(diagnosis.findings()).anyMatch(text -> text.contains("fixed overhead"));
  }

  @Test
  void wholeAnswersOfOneLengthShowTheirLoadButNoPhases() {
    Diagnosis diagnosis =
        diagnose(
            300, i -> Made.at(10 * i).notStreamed().tokens(256, 128).queue(i < 100 ? 0 : 2_000));

    assertThat(diagnosis.typical().mainPhase()).isEqualTo(Phase.SERVER);
    assertThat(advised(diagnosis)).containsExactly(Lever.CAPACITY);
    assertPromise(diagnosis, Lever.CAPACITY, 1_240);
  }

  @Test
  void namesRateLimiting() {
    Diagnosis diagnosis = diagnose(30, i -> i % 3 == 0 ? Made.at(i).refused(429) : Made.at(i));

    assertThat(diagnosis.conclusion().cause()).contains("rate limit, which refused 10 of 30 calls");
    assertThat(diagnosis.findings())
        .endsWith("Left out, of 30 calls: 10 refused by rate limiting.");
  }

  @Test
  void loadingTheModelIsNoReasonForCapacity() {
    Diagnosis diagnosis = diagnose(30, i -> Made.at(i).queue(8_010).load(8_000));

    assertThat(advised(diagnosis)).containsExactly(Lever.KEEP_MODEL_LOADED);
  }

  @Test
  void aSlowNetworkEarnsAdviceUnlessItIsPartial() {
    IntFunction<Made> far =
        i ->
            Made.at(i)
                .network(900)
                .connect(600)
                .decode(100)
                .timeline(
                    it -> it.sent(Durations.ofMillis(600)).handshake(Durations.ofMillis(300)));

    assertThat(advised(diagnose(30, far)))
        .containsExactly(Lever.CONNECTION_REUSE, Lever.NEARER_REGION);
    assertThat(advised(diagnose(1, far))).isEmpty();
    assertThat(advised(diagnose(30, i -> far.apply(i).timeline(unused -> {}).withoutRoundTrip())))
        .doesNotContain(Lever.NEARER_REGION);
  }

  @Test
  void anUnmeasuredRoundTripIsNotTakenForAQueue() {
    Diagnosis diagnosis = diagnose(30, i -> Made.at(i).queue(300).decode(50).withoutRoundTrip());

    assertThat(advised(diagnosis)).doesNotContain(Lever.CAPACITY);
  }

  @Test
  void aQueueThatOnlyTheLatestCallsMetIsLoadThoughTheServerReportsOnlyPrefill() {
    Diagnosis diagnosis = diagnose(84, i -> quick(i, i < 60 ? 5 : random.nextDouble(200, 1_000)));

    assertThat(advised(diagnosis)).startsWith(Lever.CAPACITY);
    assertThat(diagnosis.toString()).doesNotContain("may be");
  }

  @Test
  void oneThatIsAlikeForThoseCallsMayBeNetwork() {
    Diagnosis alike = diagnose(84, i -> quick(i, i < 60 ? 5 : random.nextDouble(590, 610)));

    assertThat(advised(alike)).doesNotContain(Lever.CAPACITY);
    assertThat(alike.findings().get(2)).contains("queue or network");
  }

  @Test
  void oneThatVariesIsLoadThoughItMissesNoCall() {
    assertThat(advised(diagnose(84, i -> quick(i, lognormal(random, 300, 0.3)))))
        .containsExactly(Lever.CAPACITY);
  }

  @Test
  void aCacheThatAlreadyHitsHasNothingToAdd() {
    Diagnosis diagnosis =
        diagnose(30, i -> Made.at(i).prefill(5_000).tokens(90_000, 50).cached(80_000));

    assertThat(advised(diagnosis)).containsExactly(Lever.SHORTER_PROMPTS);
  }

  @Test
  void saysWhatItCannotSee() {
    Diagnosis diagnosis =
        diagnose(5, i -> i == 0 ? Made.at(i).outcome(Outcome.ERROR) : Made.at(i).notStreamed());

    assertThat(diagnosis.findings())
        .containsExactly(
            "A typical call takes 1.24 s, and its largest phase is time at the server that could not be split (97%).",
            "The slowest 5% need at least 20 calls to show.",
            "The time at the server cannot be split into phases without its own timings, or token counts from several calls.",
            "Left out, of 5 calls: 1 failed.");
    assertThat(diagnosis.advice()).isEmpty();
  }

  @Test
  void diagnosesEachScenarioOfTheWindow() {
    Diagnoser diagnoser = Diagnoser.builder().clock(new FakeClock().at(1_000_000)).build();
    LlmLatency latency = LlmLatency.builder().listener(diagnoser).build();
    Made.at(0).scenario("old").into(latency);
    assertThat(diagnoser.snapshot()).isEmpty();

    Made.at(900).scenario("chat").into(latency);
    Made.at(900).scenario("long").prefill(9_000).into(latency);
    assertThat(diagnoser.snapshotByScenario().entrySet())
        .extracting(entry -> entry.getKey() + " " + entry.getValue().typical().mainPhase())
        .containsExactly("chat DECODE", "long PREFILL");
  }

  private Made quick(int second, double queue) {
    return Made.at(second).network(1).queue(queue).prefill(20).decode(10).tokens(200, 4);
  }

  /** Answers of about 200 tokens, after 300 ms of overhead. */
  private Made hosted(int number, boolean streamed, double pace, double reasoningShare) {
    long output = Math.round(lognormal(random, 200, 0.5));
    long reasoning = Math.round(output * reasoningShare);
    double perToken = lognormal(random, pace, 0.05);
    Made call =
        Made.at(30 * number)
            .unreported()
            .tokens(500, output)
            .reasoning(reasoning)
            .prefill(lognormal(random, 300, 0.15) + reasoning * perToken)
            .decode((output - reasoning - 1) * perToken);
    return streamed ? call : call.notStreamed();
  }

  private static void assertPromise(Diagnosis diagnosis, Lever lever, double trueMillis) {
    assertThat(Durations.toMillis(saving(diagnosis, lever).p50().orElseThrow()))
        .isCloseTo(trueMillis, within(0.1 * trueMillis));
  }

  private static Made estimated(int second, int inFlight) {
    return Made.at(second)
        .unreported()
        .tokens(1_000, 50)
        .request(request -> request.inFlightAtStart(inFlight));
  }

  private Diagnosis diagnose(int calls, IntFunction<Made> call) {
    Diagnoser diagnoser = builder.build();
    LlmLatency latency = LlmLatency.builder().listener(diagnoser).build();
    IntStream.range(0, calls).forEach(i -> call.apply(i).into(latency));
    assertThat(latency.faultCount()).isZero();
    return diagnoser.snapshot().orElseThrow();
  }

  private static List<Lever> advised(Diagnosis diagnosis) {
    return diagnosis.advice().stream().map(Saving::lever).toList();
  }

  private static Saving saving(Diagnosis diagnosis, Lever lever) {
    return diagnosis.savings().stream().filter(it -> it.lever() == lever).findAny().orElseThrow();
  }
}
