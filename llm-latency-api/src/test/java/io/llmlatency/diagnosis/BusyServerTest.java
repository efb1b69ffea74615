package io.llmlatency.diagnosis;

import static io.llmlatency.testing.Made.lognormal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.internal.Durations;
import io.llmlatency.testing.Made;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the diagnosis says when the first call already meets load, and when none does. */
class BusyServerTest {
  private static final FloorKey KEY = FloorKey.of("llm.test:443", "m");

  private final SplittableRandom random = new SplittableRandom(1);
  private final BatchingServer server = new BatchingServer(1);
  private final Diagnoser diagnoser = Diagnoser.builder().wholeRun().build();
  private final List<CallRecord> records = new ArrayList<>();
  private LlmLatency latency = LlmLatency.builder().listener(diagnoser).build();

  @Test
  void aScenarioThatComesInBurstsIsNotSlowByItself() {
    for (int round = 0; round < 10; round++) {
      for (int i = 0; i < 16; i++) {
        Made.at(100 * round + 2 * i).unreported().tokens(500, 101).into(latency);
      }
      for (int i = 0; i < 8; i++) {
        int others = i;
        Made.at(100 * round + 50 + i / 1e3)
            .unreported()
            .tokens(500, 101)
            .scenario("peak")
            .decode(3_000 + 10 * i)
            .request(request -> request.inFlightAtStart(others))
            .into(latency);
      }
    }

    assertThat(promise(diagnoser.snapshotByScenario().get("peak"))).isBetween(1_200.0, 1_300.0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anIdleServersTimeIsWork(boolean streamed) {
    server.streams = streamed;

    assertThat(diagnose(server.closedLoop(12, 1)).toString())
        .contains("By estimate, its time is 100% work, with no load.");
    assertThat(floor().basis()).isEqualTo(Basis.ALONE);
    assertThat(records.get(11).work()).isPresent();
    assertThat(records.get(6).workOrLoad()).isPresent();
  }

  @Test
  void aProvidersUsualPaceIsWorkAndAnUnknownHostsMayBeLoad() {
    IntFunction<Made> noisy =
        i -> call(i).prefill(lognormal(random, 500, 0.3)).decode(lognormal(random, 4_000, 0.15));

    LoadShare unknown = shares(diagnose(200, noisy));
    assertThat(unknown).isEqualTo(new LoadShare(0, 0, 0, unknown.workOrLoad()));

    Diagnoser hosted = Diagnoser.builder().wholeRun().build();
    LlmLatency other = LlmLatency.builder().listener(hosted).build();
    IntStream.range(0, 200)
        .forEach(i -> noisy.apply(i).request(r -> r.endpoint("api.openai.com:443")).into(other));
    assertThat(shares(hosted.snapshot().orElseThrow()).work()).isGreaterThan(0.95);
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 1_500})
  void aLoadThatVariesIsExtrapolatedToIdle(int calls) {
    // Of the longer run, some calls are still in flight.
    Diagnosis diagnosis = diagnose(server.openLoop(calls, 12).stream().limit(1_000).toList());

    assertThat(shares(diagnosis).load()).isGreaterThan(0.5);
    assertThat(promise(diagnosis) / server.unloadedP50()).isBetween(0.9, 1.3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aClosedLoopOfLikeCallsPromisesNoMoreThanTheTruth(boolean streamed) {
    server.streams = streamed;
    server.spread = 0.02;

    Diagnosis diagnosis = diagnose(server.closedLoop(600, 64));

    assertThat(shares(diagnosis).work()).isZero();
    assertThat(diagnosis.savings())
        .filteredOn(saving -> saving.lever() == Lever.CAPACITY)
        .allMatch(
            saving ->
                saving.p50().map(Durations::toMillis).orElse(1e9) > 0.9 * server.unloadedP50());
  }

  @Test
  void loadIsALowerBoundWhereAThirdOfThePromptsAreBeyondTheFloor() {
    Floor ofShortPrompts =
        Floor.of(Duration.ofMillis(20), 10_000).withPace(Duration.ofMillis(10)).toBuilder()
            .maxTokens(500)
            .build();
    latency = LlmLatency.builder().floor(KEY, ofShortPrompts).listener(diagnoser).build();
    ServerLoad crowd = ServerLoad.builder().running(16.0).waiting(0.0).build();
    for (int i = 0; i < 120; i++) {
      int answer = random.nextInt(40, 120);
      Made.at(5 * i)
          .unreported()
          .tokens(i % 3 == 0 ? 900 : 400, answer + 1)
          .decode(25 * answer)
          .reply(reply -> reply.serverLoad(crowd))
          .into(latency);
    }

    Diagnosis diagnosis = diagnoser.snapshot().orElseThrow();

    assertThat(diagnosis.conclusion().cause()).contains("load on the server", "at least");
    assertThat(diagnosis.conclusion().action()).endsWith("or further.");
    assertThat(diagnosis.toString()).contains("--calibrate --prompt-tokens 900");
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.02, 0.4})
  void answersFromAGatewaysCacheDoNotMakeTheOthersLoad(double hits) {
    for (int i = 0; i < 200; i++) {
      int answer = random.nextInt(40, 300);
      double work = 20 * answer * random.nextDouble(0.98, 1.02);
      Made.at(10 * i)
          .notStreamed()
          .unreported()
          .tokens(500, answer)
          .prefill(0)
          .decode(random.nextDouble() < hits ? 3 : work)
          .request(request -> request.inFlightAtStart(0))
          .into(latency);
    }

    assertThat(diagnoser.snapshot().orElseThrow().conclusion().cause())
        .startsWith("The cause is the model's own work");
  }

  @Test
  void aFloorThatRestsOnTwoEarlyCallsIsNotHeld() {
    for (int i = 0; i < 160; i++) {
      boolean lucky = i == 6 || i == 7;
      int others = i % 32 >= 12 ? 7 : 0;
      int answer = lucky ? 100 : random.nextInt(40, 300);
      Made.at(60 * i)
          .notStreamed()
          .unreported()
          .tokens(500, answer)
          .prefill(0)
          .decode(lucky ? 120 : 20 * answer * (1 + others) * random.nextDouble(0.9, 1.1))
          .request(request -> request.inFlightAtStart(others))
          .into(latency);
    }

    assertThat(floor().pace().orElseThrow().toMillis()).isBetween(17L, 23L);
  }

  @Test
  void stallsShowOtherTenantsToOnePod() {
    server.ownShare = 0.02;

    Diagnosis diagnosis = diagnose(server.closedLoop(4_000, 32));

    assertThat(diagnosis.toString()).contains("at least", "streams stall", "server-metrics");
    assertThat(diagnosis.advice()).extracting(Saving::lever).containsExactly(Lever.CAPACITY);
    assertThat(promise(diagnosis)).isGreaterThan(server.unloadedP50());
  }

  @Test
  void aQueueThatNeverEmptiesIsNoPrefillAndNoWork() {
    server.ownShare = 0.02;
    server.slots = 8;

    Diagnosis diagnosis = diagnose(server.closedLoop(3_000, 32));

    assertThat(shares(diagnosis).work()).isZero();
    assertThat(diagnosis.advice()).extracting(Saving::lever).isSubsetOf(Lever.CAPACITY);
    assertThat(total(Phase.PREFILL)).isLessThan(0.05 * server.took);
    assertThat(records.get(30).unsplitReason()).contains(UnsplitReason.QUEUE_OR_PREFILL);
    assertThat(floor().basis()).isEqualTo(Basis.FASTEST_SEEN);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theServersMetricsShowThatQueueFromTheFirstCall(boolean streamed) {
    server.ownShare = 0.02;
    server.slots = 8;
    server.streams = streamed;
    server.showsMetrics = true;

    Diagnosis diagnosis = diagnose(server.closedLoop(1_500, 32));

    assertThat(records.get(1).phase(Phase.QUEUE).orElseThrow())
        .isGreaterThan(Duration.ofSeconds(1));
    assertThat(total(Phase.QUEUE) / server.took)
        .isCloseTo(server.queued / server.took, within(0.1));
    assertThat(diagnosis.advice()).extracting(Saving::lever).containsExactly(Lever.CAPACITY);
    assertThat(promise(diagnosis)).isGreaterThan(0.9 * server.unloadedP50());
    assertThat(diagnosis.server().orElseThrow().ownShare()).isBetween(0.03, 0.08);
  }

  @Test
  void capacityIsAdvisedWithNoFigureWhereNothingShowsOne() {
    Diagnosis diagnosis =
        diagnose(
            50,
            i ->
                call(i)
                    .reply(reply -> reply.serverLoad(ServerLoad.builder().running(100.0).build())));

    assertThat(diagnosis.advice())
        .singleElement()
        .satisfies(
            saving -> {
              assertThat(saving.p50()).isEmpty();
              assertThat(saving.text()).contains("capacity", "nothing shows by how much");
            });
  }

  @Test
  void aSavedFloorKeepsItsBasis() {
    diagnose(server.closedLoop(20, 1));
    Diagnoser restarted = Diagnoser.builder().wholeRun().build();
    latency = LlmLatency.builder().floors(latency.floors()).listener(restarted).build();
    server.ownShare = 0.02;
    server.slots = 8;

    server.closedLoop(3_000, 32).forEach(call -> call.into(latency));

    Diagnosis diagnosis = restarted.snapshot().orElseThrow();
    assertThat(shares(diagnosis).workOrLoad()).isLessThan(0.01);
    assertThat(promise(diagnosis) / server.unloadedP50()).isBetween(0.85, 1.15);
  }

  @ParameterizedTest
  @ValueSource(strings = {"scenario", "image", "idle"})
  void aDelayThatFollowsTheRequestIsNoLoad(String property) {
    int[] second = {0};
    Diagnosis diagnosis =
        diagnose(
            400,
            i -> {
              boolean marked = random.nextDouble() < 0.3;
              second[0] += marked && property.equals("idle") ? 600 : 10;
              return Made.at(second[0])
                  .unreported()
                  .tokens(500, 51)
                  .scenario(marked && property.equals("scenario") ? "guided" : "chat")
                  .request(r -> r.bytes(marked && property.equals("image") ? 400_000L : 2_000L))
                  .prefill(lognormal(random, marked ? 2_000 : 100, 0.05))
                  .decode(lognormal(random, 1_000, 0.05));
            });

    assertThat(diagnosis.advice()).extracting(Saving::lever).doesNotContain(Lever.CAPACITY);
    assertThat(diagnosis.slowest().flatMap(Breakdown::load).orElseThrow().load()).isLessThan(0.1);
  }

  @Test
  void aQueueIsNoPropertyOfTheScenarioWithShortAnswers() {
    Diagnosis diagnosis =
        diagnose(
            600,
            i -> {
              int answer = random.nextBoolean() ? 11 : 201;
              return call(i)
                  .scenario("answers of " + answer)
                  .tokens(500, answer)
                  .queue(i < 100 ? 0 : random.nextDouble(2_000, 4_000))
                  .decode(lognormal(random, 10 * (answer - 1), 0.02));
            });

    assertThat(diagnoser.snapshotByScenario().values())
        .allMatch(each -> shares(each).load() > 0.5 && shares(each).workOrLoad() < 0.01);
    assertThat(diagnosis.advice()).extracting(Saving::lever).containsExactly(Lever.CAPACITY);
  }

  private static Made call(int number) {
    return Made.at(10 * number).unreported().tokens(500, 201);
  }

  private Diagnosis diagnose(int count, IntFunction<Made> call) {
    return diagnose(IntStream.range(0, count).mapToObj(call).toList());
  }

  private Diagnosis diagnose(List<Made> calls) {
    calls.forEach(call -> records.add(call.into(latency)));
    assertThat(latency.faultCount()).isZero();
    return diagnoser.snapshot().orElseThrow();
  }

  private Floor floor() {
    return latency.floors().find(KEY).orElseThrow();
  }

  private double total(Phase phase) {
    return records.stream()
        .flatMap(call -> call.phase(phase).stream())
        .mapToDouble(Durations::toMillis)
        .sum();
  }

  private static LoadShare shares(Diagnosis diagnosis) {
    return diagnosis.typical().load().orElseThrow();
  }

  private static double promise(Diagnosis diagnosis) {
    Saving first = diagnosis.advice().get(0);
    assertThat(first.lever()).isEqualTo(Lever.CAPACITY);
    return Durations.toMillis(first.p50().orElseThrow());
  }
}
