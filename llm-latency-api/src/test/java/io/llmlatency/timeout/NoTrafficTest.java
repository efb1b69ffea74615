package io.llmlatency.timeout;

import static io.llmlatency.timeout.Traffic.OKHTTP_DEFAULTS;
import static io.llmlatency.timeout.Traffic.declaring;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.objective.Objective;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import io.llmlatency.timeout.TimeoutFinding.Severity;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoTrafficTest {
  private static final Hop USER = Hop.caller("user", ofSeconds(30));
  private static final ClientTimeouts JDK_BEFORE_26 =
      ClientTimeouts.builder()
          .headers(ofSeconds(2))
          .idle(ClientTimeouts.OFF)
          .total(ClientTimeouts.OFF)
          .build();

  private static List<TimeoutFinding> findings(TimeoutCheck.Builder builder) {
    return builder.logWarnings(false).build().findings();
  }

  private static List<TimeoutFinding> underOkHttpDefaults(Expectation.Builder expected) {
    return findings(declaring().client(OKHTTP_DEFAULTS).expect(expected.build()));
  }

  @ParameterizedTest
  @CsvSource({"cloudflare, on an Enterprise plan", "api-gateway, request a quota increase"})
  void aLimitThatNotEveryoneMayRaiseSaysWhoMay(String preset, String condition) {
    Expectation slow =
        Expectation.builder().firstToken(ofSeconds(200)).duration(ofSeconds(210)).build();

    assertThat(findings(TimeoutCheck.builder().hop(Hop.preset(preset)).expect(slow)))
        .anySatisfy(finding -> assertThat(finding.message()).contains(condition));
  }

  @Test
  void okHttpsReadTimeoutIsBelowABudgetOfTwelveSecondsForTheFirstToken() {
    Traffic traffic =
        new Traffic(declaring().client(OKHTTP_DEFAULTS).objective(Objective.parse("ttft.p95<12s")));

    assertThat(traffic.onlyFinding())
        .hasToString(
            "In scenario default, the idle limit of 10 s at client is too short for the silence of"
                + " 12 s that is expected; raise it to 18 s.");
    assertThat(traffic.onlyFinding().shareAtRisk()).isEmpty();
    assertThat(traffic.announced).hasSize(1);
  }

  @Test
  void aStreamOrAServerThatPingsPassesWhereAWholeAnswerDoesNot() {
    Expectation.Builder minute = Expectation.builder().duration(ofSeconds(60));

    assertThat(underOkHttpDefaults(minute.firstToken(ofSeconds(2)))).isEmpty();
    assertThat(underOkHttpDefaults(minute.streamed(false))).hasSize(1);
    assertThat(underOkHttpDefaults(minute.longestSilence(ofSeconds(5)))).isEmpty();
  }

  @Test
  void aScenariosOwnObjectiveReplacesTheGeneralOne() {
    TimeoutCheck.Builder builder =
        declaring(USER)
            .objective(Objective.parse("duration.p95<50s"))
            .objective(Objective.parse("chat:duration.p95<5s"))
            .objective(Objective.parse("tpot.p95<40s"));

    assertThat(findings(builder)).extracting(TimeoutFinding::scenario).containsExactly("default");
  }

  @Test
  void anExpectationMeetsTheTimeoutsOfTheFirstCall() {
    Traffic traffic = new Traffic(declaring().objective(Objective.parse("ttft.p95<12s")));
    assertThat(traffic.announced).isEmpty();

    traffic.header("X-Stainless-Read-Timeout", "10").streams(1, 2);
    assertThat(traffic.announced).extracting(TimeoutFinding::kind).containsExactly(Kind.TOO_SHORT);
  }

  @Test
  void projectsAStatedCap() {
    Expectation.Builder expected =
        Expectation.builder().firstToken(ofSeconds(2)).timePerOutputToken(ofMillis(25));

    assertThat(findings(declaring(USER).expect(expected.maxTokens(4_096).build())))
        .extracting(TimeoutFinding::needed)
        .containsExactly(Optional.of(ofMillis(104_400)));
    assertThat(findings(declaring(USER).expect(expected.maxTokens(1_024).build()))).isEmpty();
  }

  @Test
  void findsAnOuterDeadlineThatIsShorterThanAnInnerOne() {
    assertThat(new Traffic(Hop.total("lb", ofSeconds(45)), USER).onlyFinding())
        .hasToString(
            "In scenario default, \"user\" gives up after 30 s, but \"lb\" only after 45 s, so a call can run for 15 s with nobody waiting; set lb to 30 s or less.");
  }

  @Test
  void deadlinesThatShrinkInwardsOrThatAnInnerOneCutsShortAreFine() {
    ClientTimeouts patient = ClientTimeouts.builder().total(ofSeconds(900)).build();

    assertThat(findings(declaring(USER, Hop.preset("envoy")).client(patient))).isEmpty();
    assertThat(findings(declaring(USER, Hop.preset("nginx")))).isEmpty();
  }

  @Test
  void findsRetriesThatOnlyTheirBackOffTakesPastTheDeadline() {
    TimeoutCheck.Builder builder = declaring(USER, Hop.total("lb", ofSeconds(9)));

    assertThat(findings(builder.retries(3, ofSeconds(3)))).isEmpty();
    TimeoutFinding finding = new Traffic(builder.retries(3, ofSeconds(6))).onlyFinding();
    assertThat(finding.kind()).isEqualTo(Kind.RETRIES_EXCEED_DEADLINE);
    assertThat(finding.hop()).isEqualTo("user");
    assertThat(finding.needed()).contains(ofSeconds(33));
    assertThat(finding.suggested()).contains(ofSeconds(8));
  }

  @Test
  void learnsTheAttemptsFromTheSdksHeaders() {
    Traffic traffic = new Traffic(USER).header("X-Stainless-Timeout", "20").streams(1, 2);
    assertThat(traffic.check.findings()).isEmpty();

    assertThat(traffic.header("X-Stainless-Retry-Count", "1").streams(1, 2).onlyFinding().needed())
        .contains(ofSeconds(40));
    assertThat(traffic.header("amz-sdk-request", "attempt=1; max=4").streams(1, 2).onlyFinding())
        .returns(Optional.of(ofSeconds(80)), TimeoutFinding::needed);
  }

  @Test
  void reportsAnUnguardedBodyWhileTheFirstCallIsStillStuck() {
    Traffic traffic = new Traffic();
    ClientTimeouts none = JDK_BEFORE_26.toBuilder().headers(ClientTimeouts.OFF).build();

    traffic.check.onStart(CallRequest.builder(FakeClock.START).timeouts(JDK_BEFORE_26).build());

    assertThat(traffic.announced).containsExactly(traffic.onlyFinding());
    assertThat(traffic.onlyFinding().kind()).isEqualTo(Kind.UNGUARDED_BODY);
    assertThat(traffic.onlyFinding().severity()).isEqualTo(Severity.INFO);
    assertThat(Traffic.from(none).onlyFinding().severity()).isEqualTo(Severity.INFO);
  }

  @Test
  void aBodyThatIsGuardedOrMayBeIsNoFinding() {
    ClientTimeouts.Builder jdk = JDK_BEFORE_26.toBuilder();

    assertThat(findings(declaring(Hop.preset("nginx")).client(jdk.build()))).isEmpty();
    assertThat(findings(declaring().client(jdk.total(ofSeconds(2)).build()))).isEmpty();
    assertThat(findings(declaring().client(jdk.total(null).build()))).isEmpty();
  }
}
