package io.llmlatency.floor;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import java.util.List;

/** Simulated servers with known truth, each under several seeds. */
class AccuracyTest {
  private static final int LEARNING_CALLS = 30;

  @Seeded
  void aQuietEndpointIsSplitFromItsSixthCall(int seed) {
    Simulation server = new Simulation(seed);
    server.tokens = server.logUniform(300, 500);

    List<CallRecord> calls = server.run(10).records();

    assertThat(calls.subList(0, 5))
        .allSatisfy(call -> assertThat(call.unsplitReason()).contains(UnsplitReason.NO_FLOOR));
    assertThat(calls.subList(5, 10)).extracting(CallRecord::split).containsOnly(Split.ESTIMATED);
  }

  @Seeded
  void theFloorFollowsTheCurvatureOfLongPrompts(int seed) {
    Simulation server = new Simulation(seed);
    server.tokens = server.logUniform(30, 8_000);

    server.run(200);

    for (int tokens : List.of(30, 500, 8_000, 16_000)) {
      assertThat(server.floorRatio(tokens)).isBetween(0.9, 1.1);
    }
  }

  @Seeded
  void aPromptFarLongerThanAnySeenIsUnknownUntilItsLikeHasBeenSeen(int seed) {
    Simulation server = new Simulation(seed);
    server.run(300);
    server.tokens = server.logUniform(20_000, 40_000);

    Score score = server.run(100);

    assertThat(score.records().get(0).unsplitReason()).contains(UnsplitReason.BEYOND_FLOOR);
    assertThat(score.after(LEARNING_CALLS).misattributed()).isLessThan(0.08);
  }

  @Seeded
  void aServerThatThisClientOverloadsFromTheFirstCall(int seed) {
    for (int slots : List.of(1, 2, 4)) {
      Simulation server = new Simulation(seed);
      server.slots = slots;
      server.betweenCalls = server.exponential(300.0 / slots);

      assertAccurate(server.run(300));
    }
  }

  @Seeded
  void aServerThatOthersOverloadFromTheFirstCallIsLearnedOnceItEases(int seed) {
    Simulation server = new Simulation(seed);
    server.queueOfOtherClients = server.uniform(2_000, 4_000);
    server.run(300);
    server.queueOfOtherClients = () -> 0;
    server.run(50);

    server.queueOfOtherClients = server.exponential(1_000);

    assertAccurate(server.run(100));
  }

  @Seeded
  void aCallThatRanAloneMayHaveQueuedBehindOtherClients(int seed) {
    Simulation server = new Simulation(seed);
    server.queueOfOtherClients =
        () -> server.random.nextDouble() < 0.6 ? server.random.nextDouble(2_000) : 0;

    assertAccurate(server.run(400));
  }

  @Seeded
  void aStreamWithoutUsageIsSizedByItsRequest(int seed) {
    Simulation server = busyServer(seed);
    server.reportsUsage = false;

    assertAccurate(server.run(400));
  }

  @Seeded
  void callsWithAndWithoutUsageShareOneFloor(int seed) {
    Simulation server = new Simulation(seed);
    server.run(100);
    server.reportsUsage = false;
    server.tokens = () -> 1_000;

    assertThat(server.run(20).misattributed()).isLessThan(0.1);
  }

  @Seeded
  void aLogThatLacksTheCallsInFlight(int seed) {
    Simulation server = busyServer(seed);
    server.logsOverlap = false;

    assertAccurate(server.run(400));
  }

  @Seeded
  void reportedCacheHits(int seed) {
    Simulation server = busyServer(seed);
    server.cachedPrefix = () -> server.random.nextInt(3) * 1_000;

    assertAccurate(server.run(400));
  }

  @Seeded
  void hiddenCacheHits(int seed) {
    for (double share : List.of(0.3, 0.7)) {
      Simulation server = busyServer(seed);
      server.reportsCache = false;
      server.cachedPrefix = () -> server.random.nextDouble() < share ? 800 : 0;

      assertAccurate(server.run(400));
    }
  }

  @Seeded
  void aSystemPromptThatIsAlwaysInAHiddenCache(int seed) {
    Simulation server = new Simulation(seed);
    server.reportsCache = false;
    server.cachedPrefix = () -> 1_500;
    server.tokens = server.logUniform(20, 600);

    assertAccurate(server.run(300));
  }

  @Seeded
  void aGatewaysDelayIsOverheadAndNotQueue(int seed) {
    Simulation server = busyServer(seed);
    server.gateway = 200;

    assertAccurate(server.run(400));
  }

  @Seeded
  void aGpuThatBatchesContinuously(int seed) {
    for (double load : List.of(0.3, 0.7, 0.9)) {
      Simulation server = new Simulation(seed).onGpu();
      server.betweenCalls = server.exponential(1_450 / load);

      assertAccurate(server.run(500));
      assertThat(server.floorRatio(10_000)).isBetween(0.85, 1.15);
    }
  }

  @Seeded
  void aNoisyHostThatNeverQueuesHasLittleQueueAtAnyConcurrency(int seed) {
    for (double gap : List.of(5_000.0, 300.0, 30.0)) {
      Simulation server = new Simulation(seed).hosted();
      server.betweenCalls = server.exponential(gap);
      assertThat(server.run(300).after(10).calledQueue()).isLessThan(0.2);

      server.betweenCalls = () -> gap;
      assertThat(server.run(300).calledQueue()).isLessThan(0.2);
    }
  }

  @Seeded
  void readingALongCachedPromptIsNotQueue(int seed) {
    Simulation server = new Simulation(seed).hosted();
    server.perCachedToken = 0.005;
    server.cachedPrefix = server.logUniform(3_000, 150_000);
    server.tokens = server.logUniform(20, 3_000);

    assertThat(server.run(400).after(LEARNING_CALLS).calledQueue()).isLessThan(0.2);
  }

  private static Simulation busyServer(int seed) {
    Simulation server = new Simulation(seed);
    server.slots = 1;
    server.betweenCalls = server.exponential(700);
    return server;
  }

  private static void assertAccurate(Score score) {
    assertThat(score.after(LEARNING_CALLS).misattributed()).isLessThan(0.06);
    assertThat(score.after(LEARNING_CALLS).right()).isGreaterThan(0.94);
  }
}
