package io.llmlatency.timeout;

import static io.llmlatency.timeout.Traffic.OKHTTP_DEFAULTS;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Calls that run out of time where a longer limit is not the cure. */
class StalledCallTest {
  private static final Hop USER = Hop.caller("user", ofSeconds(10));

  private final Traffic okHttp = Traffic.from(OKHTTP_DEFAULTS);

  @Test
  void aStreamThatStaysOpenAfterItsAnswerIsNamed() {
    okHttp.play(5, call -> call.tokens(4, 0.5).finishReason().after(10).timeOut());

    TimeoutFinding finding = okHttp.onlyFinding();
    assertThat(finding.kind()).isEqualTo(Kind.STREAM_LEFT_OPEN);
    assertThat(finding.suggested()).isEmpty();
    assertThat(finding.message())
        .contains("5 of 5 calls had finished their answer within 2 s", "10 s at client")
        .doesNotContain("raise");
    assertThat(okHttp.announced).hasSize(1);
  }

  @Test
  void soIsOneThatPingsUntilItsCallerLeavesOrAnUndeclaredHopCutsIt() {
    Traffic left =
        new Traffic(USER)
            .play(5, call -> call.tokens(4, 0.5).finishReason().pings(9, 1).exchange.closed());
    Traffic cut =
        new Traffic().play(5, call -> call.tokens(4, 0.5).finishReason().after(60).breakOff());

    assertThat(left.onlyFinding().kind()).isEqualTo(Kind.STREAM_LEFT_OPEN);
    assertThat(cut.onlyFinding().kind()).isEqualTo(Kind.STREAM_LEFT_OPEN);
  }

  @Test
  void aStreamThatEndsLateButInTimeIsNoFinding() {
    okHttp.play(5, call -> call.tokens(4, 0.5).finishReason().after(2).done());

    assertThat(okHttp.check.findings()).isEmpty();
  }

  @Test
  void anAnswerThatIsUnfinishedOrItselfTooLongStillNeedsMoreTime() {
    okHttp.play(5, call -> call.tokens(4, 0.5).after(10).timeOut());
    Traffic slow = new Traffic(USER).play(5, call -> call.tokens(12, 1).after(2).done());

    assertThat(okHttp.onlyFinding().kind()).isEqualTo(Kind.TOO_SHORT);
    assertThat(slow.onlyFinding().kind()).isEqualTo(Kind.TOO_SHORT);
  }

  @Test
  void aServerThatNeverSentAByteIsNamed() {
    TimeoutFinding finding = okHttp.play(5, call -> call.after(10).timeOut()).onlyFinding();

    assertThat(finding.kind()).isEqualTo(Kind.NO_RESPONSE);
    assertThat(finding.suggested()).isEmpty();
    assertThat(finding.message())
        .contains("no call to llm.test:443 has had a byte", "10 s at client")
        .doesNotContain("raise", "h2c");
  }

  @Test
  void overPlainHttpTheJdksUpgradeIsSuspected() {
    Traffic traffic = new Traffic();
    CallRequest request =
        CallRequest.builder(FakeClock.START)
            .endpoint("localhost:1234")
            .timeouts(ClientTimeouts.builder().headers(ofSeconds(30)).build())
            .build();
    Timeline silent = Timeline.builder().attemptStart(Duration.ZERO).end(ofSeconds(30)).build();
    Reply timedOut = Reply.builder().outcome(Outcome.TIMEOUT).build();

    traffic.rig.latency.replay(new Evidence(request, silent, timedOut, Set.of()));

    assertThat(traffic.onlyFinding().message()).contains("h2c", "HTTP_1_1");
  }

  @Test
  void aReplyInAnyScenarioShowsThatTheServerIsOnlySlow() {
    okHttp.play(5, call -> call.after(10).timeOut());
    okHttp.header(LlmLatency.SCENARIO_HEADER, "chat").streams(1, 2);

    assertThat(okHttp.onlyFinding().kind()).isEqualTo(Kind.TOO_SHORT);
  }
}
