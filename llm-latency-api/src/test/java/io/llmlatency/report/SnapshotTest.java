package io.llmlatency.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.CallBuilder;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.guard.QueuedException;
import io.llmlatency.objective.Objectives;
import io.llmlatency.stats.Percentiles;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.testing.Made;
import io.llmlatency.timeout.Hop;
import io.llmlatency.timeout.TimeoutCheck;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotTest {
  private final FakeClock clock = new FakeClock();
  private final LlmLatency.Builder builder = LlmLatency.builder().clock(clock, clock);

  @Test
  void theDefaultRulesPrintAsAReport() {
    LlmLatency latency = queued(builder.defaultRules().objectives("ttft.p95<1.5s"));

    assertThat(latency.snapshot().toString())
        .startsWith("In short\n  A typical call takes 3.24 s")
        .contains("the objective ttft.p95<1.5s is missed.\n  The cause is load on the server")
        .contains("30 calls since 2026-01-01 00:00:00 UTC")
        .containsPattern("queue +2 s +2 s +– +2 s")
        .containsPattern("ttft.p95<1.5s +missed")
        .containsPattern("(?s)Diagnosis\n  A typical call .* is queue.*capacity");
  }

  @Test
  void theJsonHasEachRulesResults() {
    LlmLatency latency = queued(builder.defaultRules().objectives("ttft.p95<1.5s"));

    assertThat(latency.snapshot().toJson())
        .startsWith("{\"v\":1,")
        .contains("\"main_phase\":\"queue\"")
        .contains("\"queue\":{\"count\":30,\"p50_ms\":2000.0,\"p95_ms\":2000.0,\"max_ms\":2000.0,")
        .contains("{\"objective\":\"ttft.p95<1.5s\",\"status\":\"missed\",")
        .endsWith(
            "\"alerts\":[],\"workload_changes\":[],\"judged_windows\":0,\"slow_calls\":[],\"timeouts\":[]}");
  }

  @Test
  void saysWhyEveryCallFails() {
    LlmLatency latency =
        LlmLatency.builder().listener(Diagnoser.builder().wholeRun().build()).build();
    IntStream.range(0, 5).forEach(i -> Made.at(i).refused(401).into(latency));

    assertThat(latency.snapshot().summary()).endsWith("Check the API key and its permissions.");
  }

  @Test
  void callsThatAGuardRefusedAreCountedAndMissTheirObjectives() {
    LlmLatency latency = builder.defaultRules().objectives("duration.p95<9s").build();
    QueueGuard guard = QueueGuard.builder(latency).maxWaiting(20).build();
    CallBuilder large = latency.call("large");
    List<CallRecorder> admitted =
        Stream.generate(() -> guard.route(large.request(), large::start)).limit(20).toList();
    for (int i = 0; i < 180; i++) {
      assertThatThrownBy(() -> guard.route(large.request(), large::start))
          .isInstanceOf(QueuedException.class);
    }
    clock.at(1_000);
    admitted.forEach(CallRecorder::token);
    admitted.forEach(CallRecorder::end);

    assertThat(latency.snapshot().toString())
        .contains("180 of 200 calls were refused by the queue guard")
        .contains("180 calls failed", "guard admitted 20 calls, diverted 0 and refused 180.")
        .containsPattern("duration.p95<9s +missed +– +10.0%");
    assertThat(latency.snapshot().toJson()).contains("\"guard\":{\"admitted\":20,\"queued\":180}");
    assertThat(latency.snapshot().timeouts()).isEmpty();
  }

  @Test
  void anObjectiveThatJudgesNoCallSaysWhy() {
    LlmLatency latency = builder.objectives("ttft.p95<1s", "other:duration.p95<1s").build();
    Made.at(0).notStreamed().into(latency);
    Made.at(1).notStreamed().into(latency);

    assertThat(latency.snapshot().toString())
        .contains("None of the 2 calls for ttft.p95<1s has that figure; for calls that are not str")
        .contains("There are no calls for other:duration.p95<1s to judge.");
  }

  @Test
  void aNameStaysTextInBothForms() {
    LlmLatency latency = queued(builder.defaultRules());
    Made.at(0).scenario("a\"\n\u001b[2J").into(latency);

    assertThat(latency.snapshot().toString()).contains("a\"\uFFFD\uFFFD[2J");
    assertThat(latency.snapshot().toJson()).contains("\"a\\\"\\n\\u001B[2J\"");
  }

  @Test
  void aSnapshotKeepsItsValuesWhileTheWindowMovesByTheInstancesClock() {
    LlmLatency latency = queued(builder.defaultRules());
    Snapshot before = latency.snapshot();
    String json = before.toJson();

    Made.at(40).into(latency);
    clock.advance(Duration.ofMinutes(10));

    assertThat(before.toJson()).isEqualTo(json);
    assertThat(latency.snapshot()).hasToString("No recent calls");
  }

  @Test
  void readingChangesNoLaterResult() {
    builder.defaultRules().objectives("ttft.p95<1.5s");
    LlmLatency read = builder.build();
    LlmLatency unread = builder.build();

    for (int second = 0; second < 1_500; second += 10) {
      // The clock is ahead of the calls, so a reading finds windows that have just ended.
      clock.at((second + 30) * 1_000.0);
      Made call = Made.at(second).queue(second < 1_000 ? 10 : 2_000);
      call.into(read);
      call.into(unread);
      read.snapshot();
    }

    assertThat(read.snapshot().alerts().orElseThrow().active()).isNotEmpty();
    assertThat(read.snapshot().toJson()).isEqualTo(unread.snapshot().toJson());
  }

  @Test
  void aRuleThatIsAbsentHasNoPart() {
    Snapshot snapshot = queued(builder).snapshot();

    assertThat(snapshot.percentiles()).isEmpty();
    assertThat(snapshot.toJson()).isEqualTo("{\"v\":1,\"timeouts\":[]}");
    assertThat(snapshot.toString()).contains("defaultRules()");
  }

  @Test
  void theUsersRuleTakesTheDefaultsPlace() {
    LlmLatency latency =
        queued(builder.defaultRules().listener(Percentiles.builder().wholeRun().build()));
    clock.advance(Duration.ofDays(1));

    assertThat(latency.context().listeners(Percentiles.class)).hasSize(1);
    assertThat(latency.snapshot().percentiles().orElseThrow().toString())
        .startsWith("30 calls, 0 failed; TTFT P50 2");
  }

  @Test
  void theUsersTimeoutCheckGetsTheObjectives() {
    TimeoutCheck check = TimeoutCheck.builder().hop(Hop.preset("envoy")).logWarnings(false).build();

    LlmLatency latency = builder.listener(check).objectives("chat:duration.p95<20s").build();

    assertThat(latency.snapshot().timeouts())
        .singleElement()
        .asString()
        .contains("scenario chat", "15 s at envoy is too short for the duration of 20 s");
  }

  @Test
  void badObjectivesAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.objectives("ttft<1s"))
        .withMessageContaining("ttft<1s");
    assertThatIllegalArgumentException()
        .isThrownBy(
            builder.objectives("ttft.p95<1s").listener(Objectives.create("tpot.p50<1s"))::build)
        .withMessageContaining("put them all in one");
  }

  private LlmLatency queued(LlmLatency.Builder rules) {
    LlmLatency latency = rules.build();
    for (int second = 0; second < 30; second++) {
      Made.at(second).queue(2_000).into(latency);
    }
    clock.at(60_000);
    return latency;
  }
}
