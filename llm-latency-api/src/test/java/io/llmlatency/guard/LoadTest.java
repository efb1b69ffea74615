package io.llmlatency.guard;

import static io.llmlatency.guard.Simulation.p95FirstToken;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.GuardDecision;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LoadTest {
  private final Simulation world = new Simulation();
  private final Simulation.Server primary = world.new Server("large:80", 10);
  private final Simulation.Server fallback = world.new Server("small:80", 1_000);
  private final QueueGuard.Builder builder = QueueGuard.builder(world.rig.latency);
  private final List<Queued> avoided = new ArrayList<>();

  private Runnable through(QueueGuard guard) {
    return () ->
        guard.route(
            primary.describe().request(),
            primary::call,
            queued -> {
              avoided.add(queued);
              return fallback.call();
            });
  }

  private void learnFloor(Runnable call) {
    world.arrivals(30, 4, call);
    assertThat(decisions(world.run())).containsOnly(GuardDecision.ADMITTED);
  }

  private static List<GuardDecision> decisions(List<CallRecord> calls) {
    return calls.stream()
        .sorted(Comparator.comparing(call -> call.request().startedAt()))
        .map(call -> call.request().guardDecision().orElseThrow())
        .toList();
  }

  @Test
  void unguardedAHundredCallsOnTenSlotsWaitUpToTwentySevenSeconds() {
    world.arrivals(100, 0, primary::call);

    assertThat(p95FirstToken(world.run())).isEqualTo(ofMillis(27_200));
  }

  @Test
  void guardedTheyGetTheirFirstTokenAtOnceWithNoFloorLearned() {
    world.arrivals(100, 0, through(builder.maxWaiting(10).build()));

    List<CallRecord> calls = world.run();

    assertThat(p95FirstToken(calls)).isEqualTo(ofMillis(200));
    assertThat(decisions(calls)).filteredOn(GuardDecision.ADMITTED::equals).hasSize(10);
    assertThat(avoided).hasSize(90).extracting(Queued::reason).containsOnly(Queued.Reason.LENGTH);
  }

  @Test
  void aBurstSpreadOverASecondStaysUnderThreeSecondsToo() {
    world.arrivals(100, 0.01, through(builder.maxWaiting(10).build()));

    assertThat(p95FirstToken(world.run())).isLessThan(ofSeconds(3));
  }

  @Test
  void lightLoadIsNeverDiverted() {
    Runnable call = through(builder.maxWaiting(10).maxQueueTime(ofSeconds(1)).build());
    world.randomArrivals(1_000, 1, new Random(7), call); // 30% of the capacity.

    assertThat(decisions(world.run())).hasSize(1_000).containsOnly(GuardDecision.ADMITTED);
  }

  @Test
  void lastingOverloadKeepsThePrimaryBusyAndItsWaitShort() {
    world.arrivals(1_200, 0.1, through(builder.maxWaiting(5).build()));

    List<CallRecord> calls = world.run();

    int capacity = 10 * 120 / 3;
    assertThat(1_200 - avoided.size()).isGreaterThan(capacity * 8 / 10);
    assertThat(p95FirstToken(calls)).isLessThan(ofSeconds(3));
  }

  @Test
  void reactsToOtherClientsQueueBeforeAnyWaitingCallHasEndedAndThenComesBack() {
    Runnable call = through(builder.maxQueueTime(ofSeconds(1)).build());
    learnFloor(call);

    world.arrivals(60, 0, primary::callFromAnotherClient); // Eighteen seconds of work.
    world.arrivals(60, 0.5, call);
    List<GuardDecision> decisions = decisions(world.run());

    // At 2.5 s the third call has waited 1.3 s beyond the floor. The first answer comes at 18.2 s.
    assertThat(decisions.subList(0, 5)).containsOnly(GuardDecision.ADMITTED);
    assertThat(decisions.subList(5, 37)).containsOnly(GuardDecision.DIVERTED);
    assertThat(decisions.get(37)).isEqualTo(GuardDecision.PROBE);
    assertThat(decisions.subList(38, 60)).containsOnly(GuardDecision.ADMITTED);
    assertThat(avoided).extracting(Queued::reason).containsOnly(Queued.Reason.TIME);
  }

  @Test
  void whileOthersKeepThePrimaryFullOnlyProbesGoThere() {
    Runnable call = through(builder.maxQueueTime(ofSeconds(1)).build());
    learnFloor(call);

    world.arrivals(30, 0, primary::callFromAnotherClient);
    world.arrivals(400, 0.3, primary::callFromAnotherClient);
    world.arrivals(200, 0.5, call);
    List<GuardDecision> decisions = decisions(world.run()).subList(10, 200);

    assertThat(decisions).doesNotContain(GuardDecision.ADMITTED);
    assertThat(decisions).filteredOn(GuardDecision.PROBE::equals).hasSizeBetween(3, 12);
  }

  @Test
  void theExpectedWaitIsNearTheRealOne() {
    Runnable call = through(builder.maxWaiting(30).build());
    learnFloor(call);

    world.arrivals(10, 0, call);
    world.after(0.5, () -> world.arrivals(31, 0, call));
    world.after(0.6, primary::call);
    List<CallRecord> calls = world.run();

    Duration real = calls.get(calls.size() - 1).timeline().firstToken().orElseThrow();
    assertThat(avoided.get(0).expectedWait()).isCloseTo(real, ofSeconds(3));
    assertThat(real).isGreaterThan(ofSeconds(11));
  }
}
