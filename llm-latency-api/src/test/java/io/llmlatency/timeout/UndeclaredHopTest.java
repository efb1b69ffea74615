package io.llmlatency.timeout;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.Phase;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class UndeclaredHopTest {
  private final Random random = new Random(1);
  private final Traffic traffic = new Traffic();

  private double around(double seconds) {
    return seconds + 0.2 * random.nextDouble();
  }

  @Test
  void findsGatewayTimeoutsThatClusterAndNamesTheDefaultsThatFit() {
    traffic.header("X-Stainless-Timeout", "900").lateStarts(90, 5);

    TimeoutFinding finding = traffic.play(10, call -> call.after(60).status(504)).onlyFinding();

    assertThat(finding.kind()).isEqualTo(Kind.UNDECLARED_HOP);
    assertThat(finding.hop()).isEqualTo(TimeoutFinding.UNDECLARED);
    assertThat(finding.limit()).contains(ofSeconds(60));
    assertThat(finding.limitKind()).isEmpty();
    assertThat(finding.shareAtRisk()).contains(0.1);
    assertThat(finding.message()).contains("the default of nginx, alb, kong");
    assertThat(traffic.announced).hasSize(1);
  }

  @Test
  void streamsThatOutlastTheClusterShowThatTheLimitIsIdle() {
    traffic.streams(10, 90).play(4, call -> call.after(around(60)).status(504));

    assertThat(traffic.onlyFinding().limitKind()).contains(LimitKind.IDLE);
  }

  @Test
  void findsStreamsThatBreakAtOneDuration() {
    traffic.streams(30, 9).play(5, call -> call.tokens(30, 0.5).after(around(0)).breakOff());

    assertThat(traffic.onlyFinding().limitKind()).contains(LimitKind.TOTAL);
    assertThat(traffic.onlyFinding().message()).contains("envoy");
  }

  @Test
  void findsStreamsThatBreakAfterOneSilenceWheneverItBegins() {
    traffic.play(8, call -> call.tokens(1 + random.nextInt(40), 1).after(20).exchange.bodyEnded());

    assertThat(traffic.onlyFinding().limitKind()).contains(LimitKind.IDLE);
    assertThat(traffic.onlyFinding().limit()).contains(ofSeconds(20));
  }

  @Test
  void aDeclaredHopExplainsItsOwnCuts() {
    Hop nginx = Hop.preset("nginx");
    Traffic declared = new Traffic(nginx).play(10, call -> call.after(around(60)).status(504));

    assertThat(declared.onlyFinding().hop()).isEqualTo("nginx");
    assertThat(declared.explainLast()).contains(new Expiry(Optional.of(nginx), Phase.SERVER));
  }

  @Test
  void aGenerousDeclaredHopDoesNotExplainThem() {
    Traffic declared = new Traffic(Hop.preset("cloudflare"));

    assertThat(declared.play(5, call -> call.after(29).status(504)).onlyFinding().message())
        .contains("undeclared", "api-gateway");
  }

  @Test
  void namesTheAwsSdksReadTimeoutOnlyForCutsInTheClient() {
    traffic.play(4, call -> call.token().after(around(30)).timeOut());
    Traffic gateway = new Traffic().play(4, call -> call.after(around(30)).status(504));

    assertThat(traffic.onlyFinding().message()).contains("aws-sdk");
    assertThat(gateway.onlyFinding().message()).doesNotContain("aws-sdk");
  }

  @Test
  void scatteredFailuresAreNoHop() {
    for (int i = 0; i < 50; i++) {
      traffic.streams(3, 5).play(1, call -> call.after(1 + 90 * random.nextDouble()).status(504));
    }

    assertThat(traffic.announced).isEmpty();
    assertThat(traffic.check.findings()).isEmpty();
  }

  @Test
  void quickFailuresOtherErrorsAndTwoOfAKindAreNoHop() {
    traffic.play(20, call -> call.after(0.02).status(504));
    traffic.play(20, call -> call.after(30).status(500));
    traffic.play(2, call -> call.after(60).status(504));

    assertThat(traffic.check.findings()).isEmpty();
  }

  @Test
  void anSdkThatIsRefusedEachTimeAfterTheSameRoundTripIsNoHop() {
    for (int i = 0; i < 10; i++) {
      CallRecorder call = traffic.rig.latency.call("m").start();
      traffic.rig.clock.advance(ofMillis(400));
      call.fail(new IllegalStateException("401"));
    }

    assertThat(traffic.check.findings()).isEmpty();
  }

  @Test
  void aSilenceThatTheStreamsSurvivedDidNotCutThem() {
    traffic.play(9, call -> call.after(2).tokens(1 + random.nextInt(200), 0.1).breakOff());

    assertThat(traffic.check.findings()).isEmpty();
  }

  @Test
  void breaksAtADurationThatHealthyCallsOutlastAreNoHop() {
    traffic.streams(30, 40).play(5, call -> call.tokens(30, 0.5).breakOff());

    assertThat(traffic.check.findings()).isEmpty();
  }
}
