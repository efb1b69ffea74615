package io.llmlatency.floor;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.testing.Made;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which calls teach a floor, and which get an estimate. */
class LearningTest {
  private static final FloorKey KEY = FloorKey.of("llm.test:443", "m");

  private final LlmLatency latency = LlmLatency.builder().promptsAlike("faq").build();
  private int seconds;

  private Made call() {
    return Made.at(seconds += 10).unreported();
  }

  private Made sizedCall() {
    return call().tokens(100, 50);
  }

  private void repeat(int times, Supplier<Made> call) {
    for (int i = 0; i < times; i++) {
      call.get().into(latency);
    }
  }

  private static Duration prefill(CallRecord call) {
    return call.phase(Phase.PREFILL).orElseThrow();
  }

  @ParameterizedTest
  @EnumSource(names = {"COLD_START", "SERVER_WORK", "SLOW_CONSUMER", "BACK_OFF", "DISPATCHER_WAIT"})
  void aCallThatOnlyLooksQueuedIsNotLearnedFrom(Flag flag) {
    repeat(50, () -> sizedCall().flag(flag));
    assertThat(latency.floors().byKey()).isEmpty();

    repeat(10, this::sizedCall);
    Floors learned = latency.floors();
    repeat(50, () -> sizedCall().prefill(20).flag(flag));

    assertThat(learned.find(KEY)).isPresent();
    assertThat(latency.floors()).isEqualTo(learned);
  }

  @ParameterizedTest
  @CsvSource({"SERVER_WORK,SERVER_WORK", "SLOW_CONSUMER,SLOW_CONSUMER"})
  void aWaitThatHoldsSomethingElseIsNotSplit(Flag flag, UnsplitReason reason) {
    repeat(10, this::sizedCall);

    assertThat(sizedCall().flag(flag).into(latency).unsplitReason()).contains(reason);
  }

  @Test
  void aShortAnswerThatArrivesQuicklyDoesNotTurnItsReasoningIntoQueue() {
    repeat(10, () -> call().tokens(100, 51));

    // 500 hidden tokens at the floor's 20 ms, and then 11 that arrive 5 ms apart.
    CallRecord call =
        call().tokens(100, 511).reasoning(500).prefill(10_200).decode(50).into(latency);

    assertThat(call.split()).isEqualTo(Split.ESTIMATED);
    assertThat(call.phase(Phase.QUEUE).orElseThrow()).isLessThan(ofMillis(100));
  }

  @Test
  void prefillIsTheFloorAndQueueIsTheExcess() {
    repeat(10, this::sizedCall);

    CallRecord call = sizedCall().queue(3_000).flag(Flag.BACK_OFF).into(latency);

    assertThat(call.split()).isEqualTo(Split.ESTIMATED);
    assertThat(prefill(call)).isBetween(ofMillis(195), ofMillis(200));
    assertThat(call.phase(Phase.QUEUE)).contains(ofMillis(3_200).minus(prefill(call)));
    assertThat(prefill(sizedCall().prefill(50).into(latency))).isEqualTo(ofMillis(50));
  }

  @Test
  void eachEndpointAndModelHasItsOwnFloor() {
    repeat(10, this::sizedCall);

    assertThat(sizedCall().request(r -> r.model("other")).into(latency).split())
        .isEqualTo(Split.UNKNOWN);
    assertThat(sizedCall().request(r -> r.endpoint("b:1")).into(latency).split())
        .isEqualTo(Split.UNKNOWN);
  }

  @Test
  void eachServiceTierAndUpstreamHasItsOwnFloor() {
    repeat(5, () -> sizedCall().reply(reply -> reply.serviceTier("default")));
    repeat(5, () -> sizedCall().prefill(900).reply(reply -> reply.serviceTier("FLEX")));
    repeat(5, () -> sizedCall().prefill(500).reply(reply -> reply.upstream("Together")));

    assertThat(latency.floors().byKey())
        .containsOnlyKeys(KEY, KEY.servedBy("flex", null), KEY.servedBy(null, "Together"));
    assertThat(sizedCall().prefill(900).reply(r -> r.serviceTier("flex")).into(latency).load())
        .hasValueSatisfying(load -> assertThat(load).isLessThan(ofMillis(1)));
  }

  @Test
  void aDeclaredPaceSplitsTheFirstWholeCall() {
    Floor floor = Floor.of(ofMillis(30), 1_000).withPace(ofMillis(20));
    LlmLatency declared = LlmLatency.builder().floor(KEY, floor).build();

    CallRecord call = sizedCall().notStreamed().queue(3_000).into(declared);

    assertThat(call.phases())
        .contains(
            entry(Phase.QUEUE, ofMillis(3_090)),
            entry(Phase.PREFILL, ofMillis(130)),
            entry(Phase.DECODE, ofMillis(980)));
  }

  @Test
  void aDeclaredPromptSizeServesInPlaceOfUsage() {
    repeat(10, this::sizedCall);

    assertThat(call().into(latency).unsplitReason()).contains(UnsplitReason.UNKNOWN_PROMPT_SIZE);
    assertThat(call().request(r -> r.promptTokens(100L)).into(latency).split())
        .isEqualTo(Split.ESTIMATED);
  }

  @Test
  void promptsDeclaredAlikeNeedNoSizeAndReplayWithoutTheDeclaration() {
    LlmLatency replaying = LlmLatency.builder().build();
    for (int i = 0; i < 10; i++) {
      CallRecord live = call().scenario("faq").queue(i == 9 ? 900 : 0).into(latency);
      Evidence logged = new Evidence(live.request(), live.timeline(), live.reply(), live.flags());

      assertThat(live.split()).isEqualTo(i < 5 ? Split.UNKNOWN : Split.ESTIMATED);
      assertThat(replaying.replay(logged).phases()).isEqualTo(live.phases());
    }
    assertThat(latency.floors().byKey()).containsOnlyKeys(KEY.inScenario("faq"));
  }

  @Test
  void theContextGivesTheFloorOfARequestInFlight() {
    CallRequest request = call().request(r -> r.bytes(500L)).evidence().request();
    assertThat(latency.context().unqueuedWait(request)).isEmpty();
    assertThat(latency.context().mayReasonUnseen(request)).isFalse();

    repeat(10, () -> sizedCall().request(r -> r.bytes(500L)));

    assertThat(latency.context().unqueuedWait(request).orElseThrow())
        .isBetween(ofMillis(195), ofMillis(200));
    assertThat(latency.context().unqueuedWait(request.toBuilder().bytes(50_000L).build()))
        .isEmpty();
  }

  @Test
  void aDeclaredFloorSplitsTheFirstCall() {
    LlmLatency declared = LlmLatency.builder().floor(KEY, Floor.of(ofMillis(30), 1_000)).build();

    assertThat(sizedCall().queue(800).into(declared).phases())
        .contains(entry(Phase.PREFILL, ofMillis(130)), entry(Phase.QUEUE, ofMillis(870)));
  }

  @Seeded
  void aDeclaredFloorOutlastsABusyStartAndYieldsToTheTruth(int seed) {
    Floor guess = Floor.of(ofMillis(10), 20_000);
    Simulation server = new Simulation(seed, LlmLatency.builder().floor(KEY, guess));
    server.queueOfOtherClients = server.uniform(1_000, 3_000);
    server.run(200);
    assertThat(server.floorRatio(500)).isLessThan(0.3);

    server.queueOfOtherClients = () -> 0;
    server.run(300);
    assertThat(server.floorRatio(500)).isBetween(0.9, 1.1);
  }

  @Seeded
  void aLoadedFloorKeepsItsReachThroughShortPrompts(int seed) {
    Simulation yesterday = new Simulation(seed).onGpu();
    yesterday.betweenCalls = () -> 20_000;
    yesterday.run(200);
    Simulation today =
        new Simulation(seed, LlmLatency.builder().floors(yesterday.latency.floors())).onGpu();
    today.tokens = today.logUniform(200, 1_000);

    assertThat(today.run(300).records())
        .extracting(CallRecord::split)
        .containsOnly(Split.ESTIMATED);
    assertThat(today.floorRatio(80_000)).isBetween(0.85, 1.15);
  }

  @Test
  void aFloodOfNamesForgetsIdleModelsAndKeepsBusyOnes() {
    for (int i = 0; i < 3_000; i++) {
      String model = "model-" + i;
      repeat(5, () -> sizedCall().request(r -> r.model(model)));
      repeat(1, this::sizedCall);
    }

    assertThat(latency.floors().byKey()).hasSizeBetween(500, 1_024).containsKey(KEY);
  }

  @Test
  void threadsLearnOneFloorTogether() {
    List<Evidence> calls = Stream.generate(() -> sizedCall().evidence()).limit(20_000).toList();

    calls.parallelStream().forEach(latency::replay);

    assertThat(latency.faultCount()).isZero();
    assertThat(prefill(sizedCall().queue(500).into(latency)))
        .isBetween(ofMillis(195), ofMillis(200));
  }
}
