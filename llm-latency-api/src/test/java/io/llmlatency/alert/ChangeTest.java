package io.llmlatency.alert;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.report.Snapshot;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.testing.Made;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an incident is put down to, at 20 calls a window. */
class ChangeTest {
  private static final int SECONDS_APART = 15;

  private final SplittableRandom random = new SplittableRandom(1);
  private final TrendAlerts alerts = TrendAlerts.builder().logWarnings(false).build();
  private final TrendAlerts period =
      TrendAlerts.builder().logWarnings(false).buildSince(startOf(100));
  private final LlmLatency latency = LlmLatency.builder().build();
  private UnaryOperator<CallRecord> edit = call -> call;
  private int made;

  @ParameterizedTest
  @ValueSource(ints = {100, 107, 112, 118})
  void aQueueIsDatedFromItsFirstCall(int healthy) {
    healthyCalls(healthy);
    calls(50, call -> call.queue(random.nextDouble(1_000, 2_500)));

    for (Change change : bothChanges()) {
      assertThat(change.causes()).containsExactly(Cause.QUEUE);
      assertThat(change.estimated()).isTrue();
      assertThat(change.since()).isEqualTo(startOf(healthy));
      assertThat(change.statistic()).isEqualTo(Statistic.P50);
      assertThat(change.before().phases().get(Phase.QUEUE)).isBetween(ofMillis(5), ofMillis(7));
      assertThat(change.after().phases().get(Phase.QUEUE)).isGreaterThan(ofMillis(1_400));
    }
  }

  @Test
  void aRemainderWithNoRoundTripIsQueueOrNetwork() {
    calls(100, Made::withoutRoundTrip);
    calls(20, call -> call.withoutRoundTrip().queue(random.nextDouble(1_000, 2_500)));

    assertCauses(Cause.QUEUE_OR_NETWORK);
    assertThat(onlyAlert().toString()).startsWith("queue or network (estimated) is slower: P50");
  }

  @Test
  void anOldHandshakeDoesNotRuleOutANetworkThatDelaysEveryCallAlike() {
    healthyCalls(100);
    calls(20, call -> call.queue(random.nextDouble(600, 620)));

    assertCauses(Cause.QUEUE_OR_NETWORK);
  }

  @Test
  void aQueueThatTheServerReportsIsNoEstimate() {
    edit =
        call -> {
          ServerTimings queue =
              ServerTimings.builder().queue(call.phase(Phase.QUEUE).orElseThrow()).build();
          return withReply(
              call, call.reply().toBuilder().reported(call.reply().reported().updatedBy(queue)));
        };
    calls(100, Made::withoutRoundTrip);
    calls(20, call -> call.withoutRoundTrip().queue(600));

    assertCauses(Cause.QUEUE);
    assertThat(onlyAlert().toString()).startsWith("queue is slower: P50");
  }

  @Test
  void timeInNoneOfTheServersFiguresIsServer() {
    ServerTimings noQueue = ServerTimings.builder().queue(Duration.ZERO).build();
    edit =
        call ->
            withReply(
                call,
                call.reply().toBuilder().reported(call.reply().reported().updatedBy(noQueue)));
    healthyCalls(100);
    calls(20, call -> call.queue(600));

    assertCauses(Cause.SERVER);
    assertThat(onlyAlert().toString())
        .startsWith("server is slower: P50 of queue + prefill + server");
  }

  @Test
  void theSnapshotLeadsWithWhatChanged() {
    calls(100, call -> call.queue(6).prefill(200));
    calls(20, call -> call.withoutRoundTrip().queue(1_500).prefill(200));

    assertThat(Snapshot.of(List.of(period)).toString())
        .startsWith(
            """
            What changed
              Since MOMENT, for scenario default, model m, at llm.test:443: queue or network (estimated).
              P50                      before   since   change
              duration                 1.25 s  2.74 s  +1.49 s
              network                   40 ms   40 ms    +0 ms
              queue                      6 ms   1.5 s  +1.49 s
            """
                .replace("MOMENT", Formats.moment(startOf(100))));
  }

  @ParameterizedTest
  @CsvSource({
    "900, SLOWDOWN, mostly from slowdown",
    "100, DECODE, slowdown does not explain it",
    ", DECODE, 2 s (scenario"
  })
  void slowerDecodeSaysWhetherSlowdownIsTheCause(Long slowdown, Cause cause, String words) {
    healthyCalls(100);
    edit = call -> withSlowdown(call, slowdown == null ? null : ofMillis(slowdown));
    calls(20, call -> call.decode(2_000));

    assertCauses(cause);
    assertThat(onlyAlert().toString()).contains(words);
  }

  @Test
  void longerPromptsLeadUntilAQueueAddsMore() {
    healthyCalls(100);
    calls(40, call -> call.tokens(4_000, 100).prefill(800));
    assertCauses(Cause.LONGER_PROMPTS);

    calls(40, call -> call.tokens(4_000, 100).prefill(800).queue(random.nextDouble(1_000, 3_000)));
    assertCauses(Cause.QUEUE, Cause.LONGER_PROMPTS);
    assertThat(bothChanges()).extracting(Change::since).containsOnly(startOf(140));
  }

  @ParameterizedTest
  @ValueSource(ints = {1_000, 15})
  void refusalsAreRateLimitingThoughNoCallIsSlower(int usuallyOneIn) {
    edit =
        call ->
            made % (made > 100 ? 2 : usuallyOneIn) == 0
                ? withReply(call, call.reply().toBuilder().outcome(Outcome.ERROR).httpStatus(429))
                : call;
    healthyCalls(140);

    assertCauses(Cause.RATE_LIMITING);
    assertThat(bothChanges()).allMatch(change -> change.after().rateLimited() >= 0.45);
  }

  @Test
  void aRiseGoesOnWhileItsShareOfCallsWaversAroundHalf() {
    healthyCalls(100);
    calls(20, call -> call.prefill(made % 20 < 13 ? 3_000 : 200));
    calls(20, call -> call.prefill(made % 20 < 9 ? 3_000 : 200));

    assertThat(onlyAlert().isActive()).isTrue();
  }

  @Test
  void timeInEarlierAttemptsIsRetries() {
    edit =
        call -> {
          Duration backOff = ofMillis(call.flags().contains(Flag.BACK_OFF) ? 500 : 0);
          return CallRecord.builder(call.evidence())
              .phases(Map.of(Phase.CLIENT, backOff))
              .split(call.split())
              .build();
        };
    healthyCalls(100);
    calls(20, call -> call.flag(Flag.BACK_OFF));

    assertCauses(Cause.RETRIES);
  }

  @Test
  void aSmallRiseHidesNoIncidentThatFollowsIt() {
    healthyCalls(100);
    calls(60, call -> call.queue(60));
    assertThat(onlyAlert().current()).isEqualTo(ofMillis(60));

    calls(20, call -> call.queue(random.nextDouble(1_000, 2_500)));
    AlertSnapshot now = alerts.finish();
    assertThat(now.active()).singleElement().matches(alert -> alert.current().toMillis() > 1_000);
    assertThat(now.changes())
        .singleElement()
        .returns(startOf(160), Change::since)
        .returns(List.of(Cause.QUEUE), Change::causes);
  }

  @Test
  void anIncidentThatFollowsALargeRiseIsDatedFromItsOwnFirstCall() {
    healthyCalls(100);
    calls(100, call -> call.prefill(600));
    calls(20, call -> call.prefill(9_000));

    assertThat(alerts.finish().changes()).extracting(Change::since).containsExactly(startOf(200));
  }

  @Test
  void aChangeGoesWhenItsIncidentIsOver() {
    healthyCalls(100);
    calls(40, call -> call.prefill(900));
    healthyCalls(40);

    assertThat(alerts.finish().changes()).isEmpty();
  }

  @Test
  void aPeriodLikeTheCallsBeforeItHasNoCause() {
    healthyCalls(150);

    assertThat(period.snapshot().changes())
        .singleElement()
        .returns(List.of(), Change::causes)
        .returns(100, change -> change.before().calls())
        .returns(50, change -> change.after().calls());
  }

  @Test
  void anEarlierIncidentIsNotTakenForNormalInAPeriod() {
    healthyCalls(45);
    calls(30, call -> call.queue(random.nextDouble(1_000, 2_500)));
    healthyCalls(25);
    calls(20, call -> call.queue(random.nextDouble(600, 620)));

    assertThat(period.snapshot().changes())
        .singleElement()
        .returns(List.of(Cause.QUEUE_OR_NETWORK), Change::causes);
  }

  @Test
  void trafficThatHasStoppedIsNoLongerNews() {
    healthyCalls(100);
    calls(20, call -> call.prefill(900));
    calls(300, call -> call.scenario("other"));

    assertThat(alerts.finish().changes()).isEmpty();
  }

  @Test
  void aPeriodWithTooFewCallsBeforeItIsNotJudged() {
    made = 80;
    healthyCalls(60);

    assertThat(period.snapshot().changes()).isEmpty();
  }

  @Test
  void earlierRateLimitingIsNotTakenForNormalInAPeriod() {
    Consumer<Made> refusals = call -> everyOther(() -> call.refused(429));
    healthyCalls(30);
    calls(40, refusals);
    healthyCalls(30);
    calls(40, refusals);

    assertThat(period.snapshot().changes())
        .singleElement()
        .returns(List.of(Cause.RATE_LIMITING), Change::causes)
        .returns(0.0, change -> change.before().rateLimited());
  }

  @Test
  void refusalsOfCachedPromptsAreNoLongerPrompts() {
    calls(100, call -> withBytes(call, 40_000).tokens(10_000, 100).cached(9_800));
    calls(40, call -> withBytes(call, 40_000).tokens(0, 0).refused(429));

    assertCauses(Cause.RATE_LIMITING);
  }

  @Test
  void timeoutsOfCachedPromptsCountAsTheirWait() {
    calls(100, call -> withBytes(call, 40_000).tokens(10_000, 100).cached(9_800));
    calls(40, call -> withBytes(call, 40_000).tokens(0, 0).endsEmpty(Outcome.TIMEOUT, 10_000));

    assertCauses(Cause.SERVER, Cause.FAILURES);
    assertThat(onlyAlert().current()).isEqualTo(ofMillis(10_000));
  }

  @Test
  void timeoutsOfFarLongerPromptsAreNoSlowerServer() {
    calls(100, call -> withBytes(call, 4_000));
    calls(40, call -> withBytes(call, 400_000).tokens(0, 0).endsEmpty(Outcome.TIMEOUT, 10_000));

    assertCauses(Cause.LONGER_PROMPTS, Cause.FAILURES);
  }

  @Test
  void longerPromptsHideNoIncidentThatFollowsThem() {
    calls(100, Made::notStreamed);
    calls(60, call -> call.notStreamed().tokens(2_000, 100).prefill(900));
    assertCauses(Cause.LONGER_PROMPTS);

    calls(40, call -> call.notStreamed().tokens(2_000, 100).prefill(900).queue(6_000));
    assertThat(onlyAlert().current()).isEqualTo(ofMillis(7_900));
    assertThat(alerts.finish().changes()).extracting(Change::since).containsOnly(startOf(160));
  }

  @Test
  void aRiseThatOutlivesLongerPromptsIsGivenItsPresentSize() {
    calls(100, Made::notStreamed);
    calls(60, call -> call.notStreamed().tokens(10_000, 100).prefill(9_000));
    calls(40, call -> call.notStreamed().prefill(200).queue(1_000));

    assertThat(onlyAlert().current()).isEqualTo(ofMillis(2_200));
  }

  @Test
  void slowdownThatFewCallsShowIsNotRuledOut() {
    healthyCalls(100);
    edit = call -> withSlowdown(call, made % 4 == 0 ? ofMillis(1_000) : null);
    calls(20, call -> call.decode(2_000));

    assertThat(onlyAlert().toString()).doesNotContain("slowdown");
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "4, 4", "100, 100", "4, 13"})
  void anAlertGivesTheDecodeTimeOfTheUsualAnswer(int usualTokens, int laterTokens) {
    calls(100, call -> answer(call, usualTokens, 50));
    calls(20, call -> answer(call, laterTokens, 150));

    assertThat(onlyAlert().baseline()).isCloseTo(ofMillis(50L * (usualTokens - 1)), ofMillis(1));
    assertThat(onlyAlert().current()).isCloseTo(ofMillis(150L * (usualTokens - 1)), ofMillis(1));
  }

  private void everyOther(Runnable change) {
    if (made % 2 == 0) {
      change.run();
    }
  }

  private static void answer(Made call, long tokens, double paceMillis) {
    call.tokens(1_000, tokens)
        .reply(reply -> reply.outputChunks(tokens))
        .decode(paceMillis * (double) (tokens - 1));
  }

  private static CallRecord withSlowdown(CallRecord call, Duration slowdown) {
    return CallRecord.builder(call.evidence())
        .phases(call.phases())
        .split(call.split())
        .slowdown(slowdown)
        .build();
  }

  private static Made withBytes(Made call, long bytes) {
    return call.request(request -> request.bytes(bytes));
  }

  private void healthyCalls(int count) {
    calls(count, call -> {});
  }

  private void calls(int count, Consumer<Made> shape) {
    for (int i = 0; i < count; i++) {
      Made call =
          Made.at(SECONDS_APART * (double) made++)
              .tokens(1_000, 100)
              .queue(Made.lognormal(random, 6, 0.2))
              .prefill(Made.lognormal(random, 200, 0.1));
      shape.accept(call);
      CallRecord record = edit.apply(call.into(latency));
      alerts.onCall(record);
      period.onCall(record);
    }
  }

  private CallRecord withReply(CallRecord call, Reply.Builder reply) {
    return latency.replay(
        new Evidence(call.request(), call.timeline(), reply.build(), call.flags()));
  }

  private void assertCauses(Cause... causes) {
    assertThat(bothChanges()).extracting(Change::causes).containsOnly(List.of(causes));
  }

  private List<Change> bothChanges() {
    List<Change> running = alerts.finish().changes();
    assertThat(running).hasSize(1);
    assertThat(period.snapshot().changes()).hasSize(1);
    return List.of(running.get(0), period.snapshot().changes().get(0));
  }

  private Alert onlyAlert() {
    assertThat(alerts.finish().alerts()).hasSize(1);
    return alerts.finish().alerts().get(0);
  }

  private static Instant startOf(int call) {
    return FakeClock.START.plusSeconds((long) SECONDS_APART * call);
  }
}
