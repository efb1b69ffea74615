package io.llmlatency.floor;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;

/** A floor must ignore an overload, and follow a change of server. */
class OverloadOrChangeTest {
  private static final int CALLS_IN_AN_HOUR = 720;

  @Seeded
  void anHourOfOtherClientsOverloadLeavesTheFloor(int seed) {
    List<Function<Simulation, DoubleSupplier>> queues =
        List.of(s -> s.uniform(2_000, 4_000), s -> s.exponential(2_000), s -> () -> 1_000);
    for (var queue : queues) {
      for (Simulation server : localAndHosted(seed)) {
        server.run(50);
        server.queueOfOtherClients = queue.apply(server);
        server.pace *= 2;

        assertThat(server.run(CALLS_IN_AN_HOUR).misattributed()).isLessThan(0.1);
        assertThat(server.floorRatio(50)).isBetween(0.7, 1.3);
      }
    }
  }

  @Seeded
  void aQueueThatBuildsSlowlyDoesNotCarryTheFloorWithIt(int seed) {
    for (Simulation server : localAndHosted(seed)) {
      server.run(200);
      AtomicInteger calls = new AtomicInteger();
      server.queueOfOtherClients = () -> calls.incrementAndGet() * server.random.nextDouble(1, 3);

      server.run(CALLS_IN_AN_HOUR);

      assertThat(server.floorRatio(50)).isLessThan(1.5);
    }
  }

  @Seeded
  void aFloorThatGrewToLongerPromptsIsHeldThereToo(int seed) {
    Simulation server = new Simulation(seed);
    server.tokens = server.logUniform(30, 100);
    server.run(300);
    server.tokens = server.logUniform(1_000, 3_000);
    server.run(300);
    server.queueOfOtherClients = server.uniform(2_000, 4_000);

    server.run(CALLS_IN_AN_HOUR);

    assertThat(server.floorRatio(2_000)).isBetween(0.9, 1.3);
  }

  @Seeded
  void aFloorForShortPromptsLeavesLongerOnesNoWorseOffThanNone(int seed) {
    Floor ofShortPrompts =
        Floor.of(Duration.ofMillis(20), 5_000).withPace(Duration.ofMillis(10)).toBuilder()
            .maxTokens(500)
            .build();
    Simulation server =
        new Simulation(seed, LlmLatency.builder().floor(Simulation.KEY, ofShortPrompts));
    server.tokens = server.logUniform(200, 1_200);
    server.queueOfOtherClients = server.uniform(1_000, 2_000);
    server.slowdown = 2;
    server.run(100);

    for (CallRecord call : server.run(100).records()) {
      boolean reached = call.reply().usage().inputTokens().orElseThrow() <= 500;
      assertThat(call.unloadedTime()).isPresent();
      assertThat(call.floor().orElseThrow().basis())
          .isEqualTo(reached ? Basis.DECLARED : Basis.FASTEST_SEEN);
      CallRequest next = call.request().toBuilder().promptTokens(1_000L).build();
      assertThat(server.latency.context().unqueuedWait(next)).isPresent();
    }
    assertThat(server.floor().maxTokens()).isEqualTo(500);
  }

  @Seeded
  void anHourOfThisClientsOverloadLeavesTheFloor(int seed) {
    Simulation server = new Simulation(seed);
    server.slots = 2;
    server.pace = 100;
    server.run(100);
    server.betweenCalls = server.exponential(1_500);

    assertThat(server.run(2_400).misattributed()).isLessThan(0.03);
    assertThat(server.floorRatio(500)).isBetween(0.9, 1.1);
  }

  @Seeded
  void fasterHardwareIsLearned(int seed) {
    for (Simulation server : localAndHosted(seed)) {
      server.betweenCalls = server.exponential(1_000);
      server.run(600);
      server.scale(0.4);

      server.run(250);

      assertThat(server.floorRatio(50)).isBetween(0.85, 1.15);
    }
  }

  @Seeded
  void aSlowerServerIsLearnedFromAnotherVersionOrFromItsMetrics(int seed) {
    List<Consumer<Simulation>> evidence =
        List.of(s -> s.version = "m-2", s -> s.callsAtServer = 1.0);
    for (Consumer<Simulation> change : evidence) {
      for (double factor : List.of(1.5, 3.0)) {
        Simulation server = new Simulation(seed);
        server.version = "m-1";
        server.run(600);
        server.scale(factor);
        server.run(250);
        assertThat(server.floorRatio(50) * factor).isBetween(0.85, 1.15);

        change.accept(server);
        server.run(250);

        assertThat(server.floorRatio(50)).isBetween(0.85, 1.15);
        assertThat(server.floor().basis().isUnloaded()).isTrue();
      }
    }
  }

  @Seeded
  void aFloorOutlastsAWeekOfSteadyLoadAndThenGivesWay(int seed) {
    Simulation server = new Simulation(seed);
    server.run(100);
    server.scale(2.5);
    server.betweenCalls = () -> 240_000;

    server.run(7 * 360);
    assertThat(server.floorRatio(500)).isBetween(0.35, 0.45);

    server.run(2 * 360);
    assertThat(server.floorRatio(500)).isBetween(0.9, 1.1);
  }

  @Seeded
  void aQueueThatFirstReachesHalfTheCallsIsNoCacheMiss(int seed) {
    Simulation server = new Simulation(seed);
    server.tokens = server.logUniform(600, 2_500);
    server.run(300);
    server.queueOfOtherClients = () -> server.random.nextBoolean() ? 2_000 : 0;
    server.run(200);
    server.queueOfOtherClients = () -> 2_000;

    server.run(300);

    assertThat(server.floorRatio(1_000)).isBetween(0.9, 1.1);
  }

  @Seeded
  void slowerPrefillIsLearnedEvenIfDecodingKeepsItsPace(int seed) {
    Simulation server = new Simulation(seed);
    server.run(300);
    server.prefill = tokens -> 20 + 0.8 * tokens;

    server.run(200);

    assertThat(server.floorRatio(500)).isBetween(0.9, 1.1);
  }

  @Seeded
  void aProvidersSteadyRiseIsItsUsualPaceAfterSomeHours(int seed) {
    Simulation server = new Simulation(seed).hosted();
    server.run(200);
    server.prefill = tokens -> 900;

    server.run(2 * CALLS_IN_AN_HOUR);
    assertThat(server.floorRatio(50)).isLessThan(0.45);

    server.run(4 * CALLS_IN_AN_HOUR);
    assertThat(server.floorRatio(50)).isBetween(0.85, 1.15);
  }

  @Seeded
  void theFastestOfABatchAreNotAProvidersUsualPace(int seed) {
    for (boolean streams : List.of(true, false)) {
      Simulation server = batchJobs(seed);
      server.streams = () -> streams;
      server.run(1);
      server.betweenCalls = () -> 300_000;
      server.run(1);
      server.betweenCalls = () -> 0.2;

      for (int batch = 0; batch < 3; batch++) {
        assertThat(server.run(500).promiseRatio()).isGreaterThan(0.9);
      }
    }
  }

  @Seeded
  void aProviderThatSlowsDownUnderHundredsOfCallsStillShowsLoad(int seed) {
    Simulation server = batchJobs(seed);
    server.betweenCalls = server.exponential(20);
    server.run(2_000);
    server.slowdown = 4;

    assertThat(server.run(4_000).promiseRatio()).isBetween(0.7, 1.3);
  }

  private static Simulation batchJobs(int seed) {
    Simulation server = new Simulation(seed).hosted();
    server.betweenCalls = () -> 0.2;
    server.answerTokens = server.logUniform(200, 600);
    server.paceNoise = 0.25;
    server.slots = Integer.MAX_VALUE;
    return server;
  }

  private static List<Simulation> localAndHosted(int seed) {
    return List.of(new Simulation(seed), new Simulation(seed).hosted());
  }
}
