package io.llmlatency.timeout;

import static io.llmlatency.timeout.Traffic.OKHTTP_DEFAULTS;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.timeout.TimeoutFinding.Basis;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import io.llmlatency.timeout.TimeoutFinding.Severity;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class LimitsAgainstCallsTest {
  private static final Hop USER = Hop.caller("user", ofSeconds(10));

  @Test
  void namesTheCallerWhoGivesUpBeforeTheAnswer() {
    TimeoutFinding finding = new Traffic(USER).streams(80, 4).streams(20, 12).onlyFinding();

    assertThat(finding.kind()).isEqualTo(Kind.TOO_SHORT);
    assertThat(finding.severity()).isEqualTo(Severity.ERROR);
    assertThat(finding.hop()).isEqualTo("user");
    assertThat(finding.limit()).contains(ofSeconds(10));
    assertThat(finding.needed()).contains(ofSeconds(12));
    assertThat(finding.shareAtRisk()).contains(0.2);
    assertThat(finding.suggested()).contains(ofSeconds(18));
    assertThat(finding)
        .hasToString(
            "In scenario default, the total limit of 10 s at user is too short for the duration of"
                + " 12 s at P99 (20 of 100 calls at risk); raise it to 18 s, or make the calls"
                + " faster.");
  }

  @Test
  void theSuggestedSettingClearsTheFinding() {
    Duration suggested = new Traffic(USER).streams(10, 12).onlyFinding().suggested().orElseThrow();

    assertThat(new Traffic(Hop.caller("user", suggested)).streams(10, 12).check.findings())
        .isEmpty();
  }

  @Test
  void oneCallInAHundredIsBeyondP99ButTwoAreNot() {
    assertThat(new Traffic(USER).streams(99, 4).streams(1, 30).check.findings()).isEmpty();
    assertThat(new Traffic(USER).streams(98, 4).streams(2, 30).check.findings()).hasSize(1);
  }

  @Test
  void warnsOfLittleHeadroomButNotOfEnough() {
    TimeoutFinding finding = new Traffic(USER).streams(50, 9).onlyFinding();

    assertThat(finding.kind()).isEqualTo(Kind.LITTLE_HEADROOM);
    assertThat(finding.severity()).isEqualTo(Severity.WARNING);
    assertThat(new Traffic(USER).streams(50, 7.9).check.findings()).isEmpty();
    assertThat(new Traffic(USER).streams(20, 4).streams(2, 9).check.findings()).isEmpty();
  }

  @Test
  void aLongStreamWithShortGapsPassesAnIdleLimitButNotATotalOne() {
    assertThat(Traffic.from(OKHTTP_DEFAULTS).streams(20, 60).check.findings()).isEmpty();
    assertThat(new Traffic(Hop.preset("envoy")).streams(20, 60).onlyFinding().message())
        .contains("15 s at envoy", "raise the route's timeout to 90 s");
  }

  @Test
  void namesTheGatewayThatBindsUnderAGenerousClient() {
    Traffic traffic = new Traffic(Hop.idle("gateway", ofSeconds(60)));

    traffic.header("X-Stainless-Timeout", "900").header("X-Stainless-Read-Timeout", "900");
    TimeoutFinding finding = traffic.lateStarts(95, 5).lateStarts(5, 75).onlyFinding();

    assertThat(finding.hop()).isEqualTo("gateway");
    assertThat(finding.limitKind()).contains(LimitKind.IDLE);
    assertThat(finding.needed()).contains(ofSeconds(75));
    assertThat(finding.shareAtRisk()).contains(0.05);
  }

  @Test
  void liteLlmsTimeoutCutsASilenceAndNotALongStream() {
    Traffic traffic = new Traffic().header("X-LiteLLM-Timeout", "10").streams(20, 60);
    assertThat(traffic.check.findings()).isEmpty();

    assertThat(traffic.lateStarts(5, 12).onlyFinding().message())
        .contains("the idle limit of 10 s at deadline-header");
  }

  @Test
  void aStreamingApiGatewayHasTwoLimitsThatCannotBeRaised() {
    Hop regional = Hop.preset("api-gateway-stream");
    Hop edge = Hop.parse("api-gateway-stream-edge");

    assertThat(new Traffic(regional).streams(5, 600).lateStarts(5, 40).check.findings()).isEmpty();
    assertThat(new Traffic(edge).lateStarts(5, 40).onlyFinding().message())
        .contains("idle limit of 30 s", "use a Regional endpoint");
    assertThat(new Traffic(regional).streams(5, 1_000).onlyFinding())
        .returns(Optional.of(ofSeconds(900)), TimeoutFinding::limit)
        .asString()
        .contains("cannot be raised");
  }

  @Test
  void pingsResetAnIdleTimer() {
    Traffic traffic =
        new Traffic(Hop.preset("nginx")).play(20, call -> call.pings(5, 15).tokens(9, 1).done());

    assertThat(traffic.check.findings()).isEmpty();
  }

  @Test
  void callsThatTimedOutCountAsNeedingAtLeastThatLong() {
    Traffic traffic = Traffic.from(OKHTTP_DEFAULTS).lateStarts(95, 1);

    TimeoutFinding finding = traffic.play(5, call -> call.after(9.998).timeOut()).onlyFinding();

    assertThat(finding.hop()).isEqualTo(Hop.CLIENT);
    assertThat(finding.basis()).isEqualTo(Basis.AT_LEAST);
    assertThat(finding.shareAtRisk()).contains(0.05);
    assertThat(finding.message()).contains("silence of at least 10 s");
  }

  @Test
  void aTimeoutThatAWrappedCallsRetryOvercameCounts() {
    Traffic traffic = Traffic.from(OKHTTP_DEFAULTS).streams(7, 2);

    underWrapper(
        traffic,
        call -> call.after(10).timeOut(),
        call -> call.after(0.1).status(429),
        call -> call.after(0.5).token().done());
    underWrapper(traffic, call -> call.after(20).status(503), call -> call.token().done());

    assertThat(traffic.rig.calls).extracting(CallRecord::outcome).containsOnly(Outcome.OK);
    assertThat(traffic.onlyFinding().message())
        .contains("idle limit of 10 s at client is too short", "1 of 10 calls");
  }

  @SafeVarargs
  private static void underWrapper(Traffic traffic, Consumer<Traffic.Call>... attempts) {
    try (CallRecorder wrapper = traffic.rig.latency.call("m").start();
        CallScope unused = wrapper.makeCurrent()) {
      for (Consumer<Traffic.Call> attempt : attempts) {
        traffic.play(1, attempt);
      }
    }
  }

  @Test
  void quickRefusalsDoNotDiluteTheShareAtRisk() {
    Traffic traffic = new Traffic(USER).streams(5, 12).play(900, call -> call.status(429));

    assertThat(traffic.onlyFinding().shareAtRisk()).contains(1.0);
  }

  @Test
  void aCancellationCountsOnlyAtTheDeadline() {
    Traffic traffic = new Traffic(USER).play(10, call -> call.tokens(6, 1.5).exchange.closed());
    assertThat(traffic.check.findings()).isEmpty();
    assertThat(traffic.explainLast()).isEmpty();

    traffic.play(10, call -> call.tokens(10, 1).exchange.closed());
    assertThat(traffic.onlyFinding().hop()).isEqualTo("user");
    assertThat(traffic.explainLast()).contains(new Expiry(Optional.of(USER), Phase.DECODE));
  }

  @Test
  void theCallerCountsEarlierAttemptsAndAGatewayDoesNot() {
    Traffic traffic = new Traffic(Hop.caller("user", ofSeconds(11)), Hop.total("lb", ofSeconds(9)));

    traffic.play(
        5,
        call -> {
          call.after(8).exchange.requestStarted();
          call.exchange.requestSent(1);
          call.tokens(8, 0.5).done();
        });

    assertThat(traffic.check.findings())
        .filteredOn(finding -> finding.kind() == Kind.TOO_SHORT)
        .extracting(TimeoutFinding::hop)
        .containsExactly("user");
  }

  @Test
  void ofTwoLimitsThatAreTooShortTheBindingOneComesFirst() {
    Traffic traffic = new Traffic(Hop.total("lb", ofSeconds(11)), Hop.total("mesh", ofSeconds(8)));

    assertThat(traffic.streams(10, 12).check.findings())
        .extracting(TimeoutFinding::hop)
        .containsExactly("mesh", "lb");
  }

  @Test
  void aHopBindsOnlyItsOwnScenarioAndEndpoint() {
    Hop elsewhere = Hop.total("lb", ofSeconds(1)).forEndpoint("other.test:443");
    Traffic traffic = new Traffic(USER.forScenario("chat"), elsewhere.forScenario("summary"));

    traffic.header(LlmLatency.SCENARIO_HEADER, "summary").streams(5, 12);
    traffic.header(LlmLatency.SCENARIO_HEADER, "chat").streams(5, 12);

    assertThat(traffic.onlyFinding().scenario()).isEqualTo("chat");
  }

  @Test
  void eachCallIsHeldToItsOwnDeadline() {
    Traffic traffic = new Traffic();
    for (int seconds = 20; seconds < 80; seconds++) {
      traffic.header("grpc-timeout", seconds + "S").streams(1, seconds / 2.0);
    }
    assertThat(traffic.check.findings()).isEmpty();

    assertThat(traffic.header("grpc-timeout", "3S").streams(2, 4).onlyFinding().limit())
        .contains(ofSeconds(3));
  }

  @Test
  void aLogWithoutSilencesIsJudgedByItsFirstTokensAsAnEstimate() {
    Traffic traffic = new Traffic(Hop.preset("alb"));
    Timeline.Builder late = Timeline.builder().firstToken(ofSeconds(75)).end(ofSeconds(80));
    Timeline.Builder steady = Timeline.builder().firstToken(ofSeconds(1)).end(ofSeconds(200));

    replay(traffic, steady.build());
    assertThat(traffic.check.findings()).isEmpty();
    replay(traffic, late.build());
    assertThat(traffic.onlyFinding().basis()).isEqualTo(Basis.ESTIMATED);
    assertThat(traffic.onlyFinding().needed()).contains(ofSeconds(75));
  }

  @Test
  void findsACapThatCannotBeReachedInTime() {
    TimeoutFinding finding = withCap(400).streams(10, 2.5).onlyFinding();

    assertThat(finding.kind()).isEqualTo(Kind.MAX_TOKENS_OUT_OF_REACH);
    assertThat(finding.needed()).contains(ofMillis(500 + 400 * 100));
    assertThat(finding.basis()).isEqualTo(Basis.ESTIMATED);
    assertThat(finding.message()).endsWith("or lower max_tokens to 95.");
    assertThat(withCap(95).streams(10, 2.5).check.findings()).isEmpty();
  }

  @Test
  void aCapWarnsOnlyIfAnswersComeNearIt() {
    assertThat(withCap(400).streams(10, 6.5).onlyFinding().severity()).isEqualTo(Severity.INFO);
    assertThat(withCap(40).streams(10, 6.5).onlyFinding().severity()).isEqualTo(Severity.WARNING);
  }

  @Test
  void headroomIsTheLimitLessP99() {
    assertThat(new Traffic(USER).streams(99, 4).streams(1, 30).check.headroom())
        .isEqualTo(Map.of(USER.forScenario("default"), ofSeconds(6)));
  }

  @Test
  void saysWhichTimeoutFiredAndInWhichPhase() {
    Traffic traffic = Traffic.from(OKHTTP_DEFAULTS.toBuilder().total(ofSeconds(30)).build());

    traffic.play(1, call -> call.after(10).timeOut());
    assertExpiry(traffic, LimitKind.IDLE, Phase.SERVER);
    traffic.play(1, call -> call.tokens(3, 1).after(10).timeOut());
    assertExpiry(traffic, LimitKind.IDLE, Phase.DECODE);
    traffic.play(1, call -> call.tokens(29, 1).after(1).timeOut());
    assertExpiry(traffic, LimitKind.TOTAL, Phase.DECODE);
    traffic.play(1, call -> call.after(3).timeOut());
    assertThat(traffic.explainLast()).contains(new Expiry(Optional.empty(), Phase.SERVER));
    assertThat(traffic.streams(1, 4).explainLast()).isEmpty();
  }

  @Test
  void aServerThatCannotBeReachedIsExplainedButIsNoFinding() {
    Traffic traffic = Traffic.from(OKHTTP_DEFAULTS);

    for (int i = 0; i < 5; i++) {
      traffic.new Call(traffic.rig.start(FakeRequest.chat())).after(10).timeOut();
    }

    assertExpiry(traffic, LimitKind.CONNECT, Phase.NETWORK);
    assertThat(traffic.check.findings()).isEmpty();
  }

  private static void assertExpiry(Traffic traffic, LimitKind kind, Phase phase) {
    Expiry expiry = traffic.explainLast().orElseThrow();
    assertThat(expiry.hop().map(Hop::kind)).contains(kind);
    assertThat(expiry.phase()).isEqualTo(phase);
  }

  private static Traffic withCap(int maxTokens) {
    String body = "{\"model\":\"m\",\"stream\":true,\"max_tokens\":" + maxTokens + "}";
    return new Traffic(USER).sending(FakeRequest.of("/v1/chat/completions", body));
  }

  private static void replay(Traffic traffic, Timeline timeline) {
    CallRequest request = CallRequest.builder(FakeClock.START).build();
    traffic.rig.latency.replay(new Evidence(request, timeline, Reply.builder().build(), Set.of()));
  }
}
