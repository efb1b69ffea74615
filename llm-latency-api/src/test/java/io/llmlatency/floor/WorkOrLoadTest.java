package io.llmlatency.floor;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.call.UnsplitReason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;

/** Simulated servers, each called with streams and with whole answers. */
class WorkOrLoadTest {
  private static final int LEARNING_CALLS = 30;

  @Seeded
  void aCrowdedBatchIsSlowdownAndNeverBecomesTheFloor(int seed) {
    for (Simulation server : streamedAndWhole(seed)) {
      server.run(100);
      server.slowdown = 2.5;

      Score score = server.run(720).after(LEARNING_CALLS);

      assertThat(score.promiseRatio()).isBetween(0.9, 1.1);
      assertThat(score.misattributedOfCall()).isLessThan(0.1);
    }
  }

  @Seeded
  void aQueueOfOtherClientsIsNotTakenForASlowPace(int seed) {
    for (Simulation server : streamedAndWhole(seed)) {
      server.run(100);
      server.queueOfOtherClients = server.uniform(2_000, 4_000);

      Score score = server.run(300);

      assertThat(score.promiseRatio()).isBetween(0.9, 1.1);
      assertThat(score.misattributedOfCall()).isLessThan(0.1);
    }
  }

  @Seeded
  void aServerThatThisClientOverloadsFromTheFirstCall(int seed) {
    for (int slots : List.of(1, 4)) {
      for (Simulation server : streamedAndWhole(seed)) {
        server.slots = slots;
        server.betweenCalls = server.exponential(300.0 / slots);

        assertThat(server.run(300).after(LEARNING_CALLS).promiseRatio()).isBetween(0.9, 1.1);
      }
    }
  }

  @Seeded
  void aFewQuietCallsOutlastTheOverloadThatFollows(int seed) {
    for (Simulation server : streamedAndWhole(seed)) {
      server.slots = 2;
      server.run(12);
      server.slowdown = 3;
      server.betweenCalls = server.exponential(300);

      assertThat(server.run(70).promiseRatio()).isBetween(0.8, 1.15);
    }
  }

  @Seeded
  void aProcessThatSeesATwentiethOfTheCalls(int seed) {
    for (Simulation server : streamedAndWhole(seed)) {
      server.slots = 4;
      server.ownShare = 0.05;
      server.betweenCalls = server.exponential(150);

      assertThat(server.run(400).after(LEARNING_CALLS).promiseRatio()).isBetween(0.85, 1.15);
    }
  }

  @Seeded
  void aFewAnswersFarLongerThanTheRestAreWork(int seed) {
    for (Simulation server : streamedAndWhole(seed)) {
      server.answerTokens =
          () -> server.random.nextInt(10, 60) * (server.random.nextDouble() < 0.03 ? 100 : 1);

      assertLittleLoad(server.run(500));
    }
  }

  @Seeded
  void aPaceThatFallsAsTheContextGrowsIsWork(int seed) {
    for (Simulation server : streamedAndWhole(seed)) {
      server.pacePerContextToken = 0.01;
      server.answerTokens = server.logUniform(20, 1_000);
      server.betweenCalls = () -> 50_000;

      assertLittleLoad(server.run(300));
    }
  }

  @Seeded
  void missesOfAHiddenCacheAreWorkAndHitsSaveOnlyPrefill(int seed) {
    for (double share : List.of(0.3, 0.7)) {
      for (Simulation server : streamedAndWhole(seed)) {
        AtomicInteger cached = new AtomicInteger();
        IntSupplier question = server.logUniform(30, 600);
        server.reportsCache = false;
        server.cachedPrefix =
            () -> cached.updateAndGet(unused -> server.random.nextDouble() < share ? 2_000 : 0);
        server.tokens = () -> 2_000 - cached.get() + question.getAsInt();
        server.run(100);

        Score score = server.run(200);

        assertLittleLoad(score);
        assertThat(score.misattributedOfCall()).isLessThan(0.1);
      }
    }
  }

  @Seeded
  void aBatchThatIsCrowdedOnAndOffIsNoHiddenCache(int seed) {
    for (Simulation server : streamedAndWhole(seed)) {
      server.prefill = tokens -> server.slowdown * (20 + 0.1 * tokens);
      server.tokens = server.logUniform(500, 1_500);
      server.answerTokens = server.logUniform(100, 400);
      server.betweenCalls = () -> 20_000;
      server.run(100);
      server.betweenCalls =
          () -> {
            server.slowdown = server.random.nextBoolean() ? 2 : 1;
            return 20_000;
          };
      server.run(200);

      assertThat(server.run(200).promiseRatio()).isBetween(0.9, 1.1);
      server.slowdown = 1;
      assertThat(server.floorRatio(1_000)).isLessThan(1.25);
    }
  }

  @Seeded
  void anotherVersionOfTheModelIsWork(int seed) {
    for (Simulation server : streamedAndWhole(seed)) {
      server.version = "m-1";
      server.run(300);
      server.version = "m-2";
      server.scale(3);
      server.run(300);

      assertLittleLoad(server.run(100));
    }
  }

  @Seeded
  void wholeAnswersOfOneLengthAreSplitOnceSomeAreStreamed(int seed) {
    Simulation server = new Simulation(seed);
    server.answerTokens = () -> 128;
    server.streams = () -> false;
    assertThat(server.run(100).after(LEARNING_CALLS).records())
        .allSatisfy(call -> assertThat(call.unsplitReason()).contains(UnsplitReason.ANSWERS_ALIKE));
    assertThat(server.latency.floors().byKey()).isEmpty();

    server.streams = server.random::nextBoolean;
    server.run(100);

    assertThat(server.run(100).misattributedOfCall()).isLessThan(0.05);
  }

  @Seeded
  void answersOfOneLengthThatEndInOrderAreNoSignOfOneSlot(int seed) {
    Simulation server = new Simulation(seed);
    server.answerTokens = () -> 500;
    server.tokens = () -> 256;
    server.streams = () -> false;
    server.run(100);
    server.betweenCalls = server.exponential(60);
    server.slowdown = 2;

    assertThat(server.run(400).promiseRatio()).isBetween(0.9, 1.1);
  }

  @Seeded
  void aThousandNoisyCallsInFlightAreNoSignOfALimit(int seed) {
    Simulation server = new Simulation(seed).hosted();
    server.slots = Integer.MAX_VALUE;
    server.noise = 0.75;
    server.pace = 200;
    server.answerTokens = () -> 100;
    server.streams = () -> false;
    server.betweenCalls = server.exponential(16);

    assertThat(server.run(3_000).promiseRatio()).isBetween(0.9, 1.1);
  }

  @Seeded
  void streamsThatFollowLongWholeAnswersAreNotQueued(int seed) {
    Simulation server = new Simulation(seed).hosted();
    server.answerTokens = server.logUniform(2_000, 8_000);
    server.betweenCalls = () -> 100_000;
    server.streams = () -> false;
    server.run(200);
    server.streams = () -> true;
    server.run(100);

    assertThat(server.run(100).misattributed()).isLessThan(0.06);
  }

  @Seeded
  void aFloorWithNoPaceLearnsOneFromWholeCalls(int seed) {
    Floor wait = Floor.of(Duration.ofMillis(300));
    Simulation server =
        new Simulation(
            seed, LlmLatency.builder().floor(FloorKey.of("api.openai.com:443", "m"), wait));
    server.hosted().streams = () -> false;

    Score score = server.run(200);

    assertThat(score.records().get(0).phase(Phase.SERVER)).isPresent();
    assertThat(score.after(LEARNING_CALLS).misattributedOfCall()).isLessThan(0.1);
  }

  private static List<Simulation> streamedAndWhole(int seed) {
    Simulation whole = new Simulation(seed);
    whole.streams = () -> false;
    return List.of(new Simulation(seed), whole);
  }

  private static void assertLittleLoad(Score score) {
    List<CallRecord> calls = score.after(LEARNING_CALLS).records();
    double load = calls.stream().mapToDouble(c -> c.load().orElse(Duration.ZERO).toMillis()).sum();
    double all = calls.stream().mapToDouble(call -> call.duration().toMillis()).sum();

    assertThat(calls).filteredOn(call -> call.load().isEmpty()).hasSizeLessThan(3);
    assertThat(load / all).isLessThan(0.05);
  }
}
