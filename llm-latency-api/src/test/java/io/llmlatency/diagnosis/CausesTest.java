package io.llmlatency.diagnosis;

import static io.llmlatency.internal.Durations.ofMillis;
import static io.llmlatency.testing.Made.lognormal;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Gap;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.testing.Made;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test plants one cause in calls that run one at a time. */
class CausesTest {
  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void namesTheSlowUpstream() {
    Conclusion found =
        conclude(
            i -> {
              boolean slow = random.nextBoolean();
              return call(i, slow ? 50 : 5).reply(it -> it.upstream(slow ? "far" : "near"));
            });

    assertThat(found.cause())
        .startsWith("The slow calls are those that the router sent to the upstream far:");
    assertThat(found.action()).contains("another upstream");
  }

  @Test
  void aPropertyThatMakesNoDifferenceIsNotNamed() {
    for (int run = 0; run < 20; run++) {
      Diagnosis diagnosis =
          diagnose(60, i -> call(i, 10).reply(it -> it.upstream("u" + random.nextInt(6))));

      assertThat(diagnosis.toString()).doesNotContain("The slow calls");
    }
  }

  @Test
  void norIsOneThatIsOnlyMoreCommonWhileTheServerIsBusy() {
    Diagnosis diagnosis =
        diagnose(
            400,
            i -> {
              boolean busy = i >= 200;
              String scenario = random.nextDouble() < (busy ? 0.9 : 0.1) ? "export" : "chat";
              return call(i, 10).scenario(scenario).queue(busy ? random.nextInt(4_000, 6_000) : 0);
            });

    assertThat(diagnosis.toString()).doesNotContain("export");
    assertThat(diagnosis.conclusion().isLoad()).isTrue();
  }

  @Test
  void norIsATierOrACacheMissWhoseCallsOnlyHaveLongerAnswers() {
    Conclusion found =
        conclude(
            i ->
                random.nextBoolean()
                    ? call(i, 10).cached(400)
                    : call(i, 10)
                        .tokens(500, 2_001)
                        .decode(16_000)
                        .cached(0)
                        .reply(it -> it.serviceTier("priority")));

    assertThat(found.cause() + found.action()).doesNotContain("tier", "cache");
  }

  @ParameterizedTest
  @CsvSource({
    "503, most often with HTTP 503",
    "429, rate limit",
    "0, gave up on 150 of 200 calls after waiting 30 s"
  })
  void manyCallsThatDoNotFinishComeBeforeTheWorkOfTheRest(int status, String cause) {
    Conclusion found =
        conclude(
            i ->
                i % 4 == 0
                    ? call(i, 10)
                    : status > 0
                        ? Made.at(30 * i).refused(status)
                        : Made.at(30 * i).endsEmpty(Outcome.CANCELLED, 30_000));

    assertThat(found.cause()).contains(cause);
  }

  @Test
  void oneRefusalIsNoCause() {
    Diagnosis diagnosis = diagnose(8, i -> i == 3 ? Made.at(30 * i).refused(429) : call(i, 10));

    assertThat(diagnosis.conclusion().cause()).doesNotContain("rate limit");
  }

  @Test
  void namesAnswersThatRunToTheCap() {
    Conclusion found =
        conclude(
            i ->
                random.nextInt(4) > 0
                    ? call(i, 10)
                    : call(i, 10)
                        .tokens(500, 2_001)
                        .decode(20_000)
                        .reply(it -> it.finishReason("length")));

    assertThat(found.cause()).contains("until max_tokens stops them");
    assertThat(found.saving()).isEmpty();
  }

  @Test
  void namesTheIdleTimeBeforeSlowCalls() {
    int[] steps = {0};
    Conclusion found =
        conclude(
            i -> {
              boolean cold = random.nextInt(3) == 0;
              steps[0] += cold ? 20 : 1;
              return call(steps[0], 10).unreported().prefill(cold ? 9_000 : 200);
            });

    assertThat(found.cause()).contains("after five idle minutes");
  }

  @Test
  void namesAScenarioWhoseTokensAreSlower() {
    Conclusion found =
        conclude(i -> random.nextBoolean() ? call(i, 10) : call(i, 30).scenario("json"));

    assertThat(found.cause()).contains("in the scenario json");
    assertThat(found.action()).contains("30 ms and not 10 ms");
  }

  @Test
  void namesACacheThatIsNeverRead() {
    Diagnosis diagnosis = diagnose(50, i -> call(i, 10).prefill(2_000).cached(0).cacheWrite(490));

    assertThat(diagnosis.conclusion().cause())
        .contains("50 of 50 calls wrote to it, and none read");
    assertThat(diagnosis.toString()).doesNotContain("A prefix cache");
  }

  @Test
  void saysWhenAGatewayAnswersMostCalls() {
    Diagnosis diagnosis =
        diagnose(100, i -> i % 4 == 0 ? call(i, 10) : call(i, 2).flag(Flag.CACHED_ANSWER));

    assertThat(diagnosis.conclusion().cause()).contains("answers 75% of the calls from its cache");
    assertThat(diagnosis.toString()).doesNotContain("token counts");
  }

  @Test
  void namesStalls() {
    Gap[] gaps = {new Gap(ofMillis(10), 99), new Gap(ofMillis(9_010), 1)};
    Conclusion found =
        conclude(
            i ->
                i % 5 > 0 ? call(i, 10) : call(i, 10).tokens(500, 1_001).decode(10_000).gaps(gaps));

    assertThat(found.cause())
        .startsWith("20% of the calls stall in mid-stream, typically for 9.01 s");
  }

  @Test
  void namesStallsThatAreRareButTakeMuchOfTheTime() {
    Gap[] gaps = {new Gap(ofMillis(10), 99), new Gap(ofMillis(299_010), 1)};
    Diagnosis diagnosis =
        diagnose(
            1_000,
            i ->
                i % 200 < 199
                    ? call(i, 10)
                    : call(i, 10).tokens(500, 30_001).decode(300_000).gaps(gaps));

    assertThat(diagnosis.conclusion().cause()).startsWith("1% of the calls stall in mid-stream");
  }

  @Test
  void copiesOfOneCallThatLeaveNoSampleGiveNoDiagnosis() {
    Diagnoser diagnoser = Diagnoser.builder().wholeRun().build();
    CallRecord call = call(0, 10).into(LlmLatency.builder().build());
    IntStream.range(0, 5_000).forEach(i -> diagnoser.onCall(call));

    assertThat(diagnoser.snapshot()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "5000, 1, 1, The cause is DNS",
    "0, 2000, 1, The cause is opening connections",
    "0, 0, 300, The cause is distance"
  })
  void tellsThePartsOfTheNetworkApart(int dns, int connect, int roundTrip, String cause) {
    Diagnosis diagnosis =
        diagnose(
            50,
            i ->
                call(i, 1)
                    .network(dns + connect + roundTrip)
                    .timeline(
                        it ->
                            it.dns(dns == 0 ? null : ofMillis(dns))
                                .connect(connect == 0 ? null : ofMillis(connect))
                                .handshake(ofMillis(roundTrip))
                                .sent(ofMillis(dns + connect))));

    assertThat(diagnosis.conclusion().cause()).startsWith(cause);
    assertThat(diagnosis.savings().stream().anyMatch(it -> it.lever() == Lever.NEARER_REGION))
        .isEqualTo(roundTrip > 1);
  }

  @Test
  void aPoolThatWasFullFromTheFirstCallIsNoDistance() {
    Diagnosis diagnosis =
        diagnose(
            50,
            i ->
                Made.at(30 * i)
                    .notStreamed()
                    .withoutRoundTrip()
                    .unreported()
                    .network(lognormal(random, 4_000, 0.1))
                    .timeline(it -> it.sent(ofMillis(1)))
                    .reported(ServerTimings.builder().total(ofMillis(1_200)).build()));

    assertThat(diagnosis.conclusion().cause()).contains("connection pool");
    assertThat(diagnosis.savings()).noneMatch(it -> it.lever() == Lever.NEARER_REGION);
  }

  @Test
  void oneSlowFirstConnectionIsNoCause() {
    Diagnosis diagnosis =
        diagnose(8, i -> i == 0 ? call(i, 1).network(900).connect(890) : call(i, 1));

    assertThat(diagnosis.toString()).doesNotContain("The cause is opening");
  }

  @Test
  void shorterAnswersLeadOnlyWhereDecodeIsKnownToBeWork() {
    Conclusion alone = conclude(i -> call(i, 20));
    Conclusion inCompany = conclude(i -> call(i, 20).request(it -> it.inFlightAtStart(40)));

    assertThat(alone.action()).startsWith("Answers half as long");
    assertThat(inCompany.action()).startsWith("To tell work from load");
  }

  private Made call(int number, double pace) {
    long tokens = Math.round(lognormal(random, 100, 0.4));
    return Made.at(30 * number).network(1).tokens(500, tokens + 1).decode(tokens * pace);
  }

  private static Conclusion conclude(IntFunction<Made> call) {
    return diagnose(200, call).conclusion();
  }

  private static Diagnosis diagnose(int calls, IntFunction<Made> call) {
    Diagnoser diagnoser = Diagnoser.builder().wholeRun().build();
    LlmLatency latency = LlmLatency.builder().listener(diagnoser).build();
    IntStream.range(0, calls).forEach(i -> call.apply(i).into(latency));
    assertThat(latency.faultCount()).isZero();
    return diagnoser.snapshot().orElseThrow();
  }
}
