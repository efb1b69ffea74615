package io.llmlatency.report;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.TurnPart;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.internal.aggregation.TurnCall;
import io.llmlatency.internal.aggregation.TurnTimeline;
import io.llmlatency.testing.Made;
import io.llmlatency.trace.Traces;
import io.llmlatency.trace.TurnBreakdown;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TurnAdviceTest {
  private final Diagnoser diagnoser = Diagnoser.builder().wholeRun().build();
  private final Traces traces = Traces.wholeRun();
  private final LlmLatency latency = LlmLatency.builder().listener(diagnoser).build();

  @Test
  void usersArePromisedWhatEachOfTheirCallsWouldSave() {
    for (int i = 0; i < 30; i++) {
      turn(Made.at(30 * i).queue(3_000), Made.at(30 * i + 10).queue(3_000));
    }

    assertThat(action())
        .startsWith("More capacity")
        .endsWith("; users would typically wait about 6 s less.");
  }

  @Test
  void usersArePromisedNothingForAQueueThatOnlyBackgroundCallsMeet() {
    for (int i = 0; i < 100; i++) {
      Made.at(30 * i).request(it -> it.endpoint("batch:80")).queue(3_000).into(latency);
    }
    for (int i = 0; i < 30; i++) {
      turn(Made.at(30 * i + 10));
    }

    assertThat(action())
        .startsWith("More capacity")
        .endsWith("; but that would hardly shorten what users wait for.");
  }

  @Test
  void aSlowdownThatCapacityRemovesIsPromisedToo() {
    for (int i = 0; i < 60; i++) {
      Made.at(30 * i).tokens(500, 101).into(latency);
    }
    for (int i = 60; i < 200; i++) {
      turn(Made.at(30 * i).tokens(500, 101).queue(1_000).decode(3_000));
    }

    assertThat(action()).endsWith("; users would typically wait about 3 s less.");
  }

  @Test
  void oneVerySlowTurnDoesNotStandForAllTheSlowest() {
    for (int i = 0; i < 96; i++) {
      turn(Made.at(30 * i).queue(i < 90 ? 0 : 2_000));
    }
    turn(Made.at(3_000).decode(100_000));

    TurnBreakdown slowest = traces.snapshot().turns().orElseThrow().slowest().orElseThrow();
    assertThat(slowest.parts().get(TurnPart.QUEUE)).isBetween(ofMillis(1_500), ofMillis(2_000));
  }

  /** Makes these calls one straight after the other, after a search of half a second. */
  private void turn(Made... calls) {
    TurnTimeline timeline = new TurnTimeline();
    Duration moment = Duration.ofMillis(500);
    for (Made made : calls) {
      CallRecord call = made.into(latency);
      timeline.add(TurnCall.of(call), moment);
      moment = moment.plus(call.duration());
    }
    timeline.endAt(moment);
    traces.onTurn(
        timeline
            .finish("id", "ask", calls[0].evidence().request().startedAt(), Outcome.OK)
            .orElseThrow());
  }

  private String action() {
    return Snapshot.of(List.of(diagnoser, traces)).summary().get(2);
  }
}
