package io.llmlatency.alert;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.testing.Made;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is caught and what is not, in seeded simulation with 200 calls a window unless stated. */
class DetectionTest {
  private final Simulation simulation = new Simulation(1);

  @Test
  void aStepOfHalfIsCaughtWithinTwoWindowsAndBlamedOnItsPhaseAlone() {
    List<Phase> phases = List.of(Phase.NETWORK, Phase.QUEUE, Phase.PREFILL, Phase.DECODE);
    int caught = 0;
    for (int seed = 0; seed < 200; seed++) {
      Phase phase = phases.get(seed % 4);
      Simulation run = new Simulation(seed);
      run.run(3, run.steady(1)).run(2, run.step(phase, 1.5, 1));
      caught += run.blamed().equals(List.of(phase)) ? 1 : 0;
    }

    assertThat(caught).isGreaterThanOrEqualTo(190);
  }

  @ParameterizedTest
  @CsvSource({"200, 1", "30, 0.5"})
  void steadyTrafficRaisesAtMostOneAlertInAThousandWindows(int calls, double sigma) {
    int alerts = 0;
    for (int seed = 0; seed < 10; seed++) {
      Simulation run = new Simulation(seed).callsPerWindow(calls);
      alerts += run.run(103, run.steady(sigma)).blamed().size();
    }

    assertThat(alerts).isLessThanOrEqualTo(1);
  }

  @Test
  void oneMillisecondBecomingTwoRaisesNothing() {
    simulation.run(6, simulation.steady(1).andThen(call -> call.network(simulation.vary(1, 1))));
    simulation.run(20, simulation.steady(1).andThen(call -> call.network(simulation.vary(2, 1))));

    assertThat(simulation.blamed()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0.3, 0", "0.1, 1"})
  void aRiseOfAFifthCountsOnlyBeyondTheTolerance(double tolerance, int alerts) {
    Simulation run = new Simulation(1, TrendAlerts.builder().tolerance(tolerance));
    run.run(6, run.steady(0.4)).run(20, run.step(Phase.DECODE, 1.2, 0.4));

    assertThat(run.blamed()).hasSize(alerts);
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 200, 3_000})
  void aLongIncidentIsOneAlertThatLastsUntilItIsOver(int calls) {
    simulation.callsPerWindow(calls).run(5, simulation.steady(0.5));
    simulation.run(calls > 200 ? 3 : 50, simulation.step(Phase.PREFILL, 1.8, 0.5));
    assertThat(simulation.finish().active()).hasSize(1);

    simulation.run(3, simulation.steady(0.5));
    assertThat(simulation.blamed()).containsExactly(Phase.PREFILL);
    assertThat(simulation.finish().active()).isEmpty();
  }

  @Test
  void aCreepOfOnePercentAWindowIsCaught() {
    for (int window = 0; window < 45; window++) {
      simulation.run(1, simulation.step(Phase.DECODE, Math.pow(1.01, window), 0.5));
    }

    assertThat(simulation.blamed()).containsExactly(Phase.DECODE);
  }

  @Test
  void aWorseTailAlertsThoughTheMedianStays() {
    simulation.run(6, simulation.steady(0.5)).run(2, oneInTen(call -> call.prefill(3_000)));

    assertThat(simulation.finish().alerts())
        .singleElement()
        .returns(Phase.PREFILL, Alert::phase)
        .returns(Statistic.P95, Alert::statistic);
  }

  @Test
  void twoOutliersAreNoTail() {
    simulation.callsPerWindow(20).run(6, simulation.steady(0.5));
    simulation.feed(Made.at(1_800).prefill(60_000));
    simulation.feed(Made.at(1_800).prefill(60_000));

    assertThat(simulation.run(1, simulation.steady(0.5)).blamed()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStepInLoadIsBlamedOnAQueueThatWasEmpty(boolean reported) {
    Simulation.Server server = simulation.new Server(4, reported ? call -> {} : Made::unreported);
    assertThat(server.run(8, 0.4).alerts()).isEmpty();

    assertThat(server.run(2, 0.95).alerts())
        .singleElement()
        .returns(Phase.QUEUE, Alert::phase)
        .returns(Cause.QUEUE, Alert::cause)
        .returns(reported ? 1 : 3, alert -> alert.measured().size());
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 20, 200})
  void aTenfoldRiseAlertsInOneWindowHoweverCorrelatedTheBaseline(int calls) {
    int[] made = {0};
    DoubleSupplier drift = () -> 1 + 0.5 * Math.sin(made[0]++ * 0.5 / calls);
    simulation.callsPerWindow(calls);
    simulation.run(3 + 20 / calls, call -> call.queue(60 * drift.getAsDouble()));
    assertThat(simulation.blamed()).isEmpty();

    simulation.run(1, call -> call.queue(600 * drift.getAsDouble()));
    assertThat(simulation.finish().alerts())
        .singleElement()
        .returns(Phase.QUEUE, Alert::phase)
        .returns(Statistic.P50, Alert::statistic);
  }

  /** A client that waits for each answer makes fewer calls once they are slow. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 10})
  void aFewSlowCallsAreNotDilutedByTheHealthyOnesBeforeThem(int slowInFirstWindow) {
    int[] made = {0};
    DoubleSupplier drift = () -> 1 + 0.5 * Math.sin(made[0]++ * 0.03);
    int healthy = 6 * 45 - slowInFirstWindow;
    Consumer<Made> queue = call -> call.queue((made[0] < healthy ? 6 : 500) * drift.getAsDouble());
    simulation.callsPerWindow(45).run(6, queue).callsPerWindow(4).run(3, queue);

    assertThat(simulation.blamed()).containsExactly(Phase.QUEUE);
  }

  @Test
  void aTenfoldRiseInTenNoisyCallsIsCaughtInOneWindow() {
    int caught = 0;
    for (int seed = 0; seed < 200; seed++) {
      Simulation run = new Simulation(seed).callsPerWindow(10);
      run.run(5, run.steady(1)).run(1, run.step(Phase.QUEUE, 10, 1));
      caught += run.blamed().equals(List.of(Phase.QUEUE)) ? 1 : 0;
    }

    assertThat(caught).isGreaterThanOrEqualTo(180);
  }

  @ParameterizedTest
  @CsvSource({"15, 0", "150, 1"})
  void theRiseOfAnEmptyQueueIsJudgedAgainstTheTimeToFirstToken(double queue, int alerts) {
    simulation.run(4, simulation.steady(0.3).andThen(call -> call.queue(0)));
    simulation.run(4, simulation.steady(0.3).andThen(call -> call.queue(queue)));

    assertThat(simulation.blamed()).hasSize(alerts);
  }

  @ParameterizedTest
  @EnumSource(names = {"COLD_START", "BURST", "SLOW_CONSUMER", "BACK_OFF", "DISPATCHER_WAIT"})
  void aLookAlikeRaisesNoQueueAlert(Flag flag) {
    Consumer<Made> lookAlike = simulation.steady(0.3).andThen(call -> call.queue(9_000).flag(flag));
    simulation.run(4, simulation.steady(0.3)).run(2, lookAlike);
    simulation.run(2, lookAlike.andThen(Made::unreported));

    assertThat(simulation.blamed()).doesNotContain(Phase.QUEUE, Phase.SERVER);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void longerPromptsAndAnswersAreAChangeOfWorkload(boolean reported) {
    Consumer<Made> disguise = reported ? call -> {} : Made::unreported;
    simulation.run(4, sized(1_000, 100, 1).andThen(disguise));
    simulation.run(6, sized(4_000, 300, 1).andThen(disguise));

    assertThat(simulation.blamed()).isEmpty();
    assertThat(simulation.finish().workloadChanges())
        .extracting(WorkloadChange::cause)
        .containsExactly(Cause.LONGER_PROMPTS, Cause.LONGER_ANSWERS);
  }

  @Test
  void aFewLongDocumentsAreNoSlowerTail() {
    simulation.run(6, simulation.steady(0.5));
    simulation.run(6, oneInTen(call -> call.tokens(80_000, 100).prefill(30_000)));

    assertThat(simulation.blamed()).isEmpty();
    assertThat(simulation.finish().workloadChanges()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {40, 300})
  void aSlowerPaceShowsWhateverTheLengthOfTheAnswers(int answerTokens) {
    simulation.run(4, sized(1_000, 100, 1)).run(2, sized(1_000, answerTokens, 1.6));

    assertThat(simulation.blamed()).containsExactly(Phase.DECODE);
  }

  @Test
  void callsThatTimeOutCountAsTheirWait() {
    simulation.run(4, simulation.steady(0.5));
    simulation.run(1, call -> call.endsEmpty(Outcome.TIMEOUT, 10_000));

    assertThat(simulation.blamed()).containsExactly(Phase.SERVER);
  }

  @Test
  void tokenTimesAloneSufficeToTellTheWaitFromDecode() {
    Consumer<Made> bare = call -> call.unreported().prefill(simulation.vary(300, 0.5));
    simulation.run(4, bare).run(2, bare.andThen(call -> call.decode(2_000)));
    simulation.run(2, bare.andThen(call -> call.queue(500)));

    assertThat(simulation.blamed()).containsExactly(Phase.DECODE, Phase.SERVER);
  }

  @Test
  void answersThatComeWholeAreJudgedByTheirLengthToo() {
    simulation.run(4, sized(1_000, 100, 1).andThen(Made::notStreamed));
    simulation.run(3, sized(1_000, 300, 1).andThen(Made::notStreamed));
    assertThat(simulation.blamed()).isEmpty();

    simulation.run(2, sized(1_000, 100, 2).andThen(Made::notStreamed));
    assertThat(simulation.blamed()).containsExactly(Phase.DECODE);
  }

  @Test
  void aRareKindOfCallDoesNotKeepEveryWindowForItsBaseline() {
    int[] made = {0};
    Consumer<Made> rarelyWhole =
        call -> (made[0]++ % 500 == 0 ? call.notStreamed() : call).tokens(1_000, 100);
    simulation.callsPerWindow(500).run(31, rarelyWhole);
    simulation.callsPerWindow(20).run(1, rarelyWhole.andThen(c -> c.notStreamed().queue(20_000)));

    assertThat(simulation.finish().changes())
        .singleElement()
        .matches(change -> change.before().calls() < 2_000);
  }

  @Test
  void anAlertClearsAfterEightWindowsWithoutItsPhase() {
    simulation.run(4, simulation.steady(0.5)).callsPerWindow(50);
    simulation.run(1, simulation.step(Phase.PREFILL, 3, 0.5)).run(7, call -> call.refused(500));
    assertThat(simulation.finish().active()).hasSize(1);

    simulation.run(1, call -> call.refused(500));
    assertThat(simulation.finish().active()).isEmpty();
    assertThat(simulation.finish().changes())
        .singleElement()
        .returns(List.of(Cause.FAILURES), Change::causes);
  }

  private Consumer<Made> oneInTen(Consumer<Made> change) {
    return simulation
        .steady(0.5)
        .andThen(
            call -> {
              if (simulation.random.nextInt(10) == 0) {
                change.accept(call);
              }
            });
  }

  private Consumer<Made> sized(double promptTokens, double answerTokens, double slowdown) {
    return call -> {
      double prompt = simulation.vary(promptTokens, 0.5);
      double answer = simulation.vary(answerTokens, 0.5);
      call.tokens(Math.round(prompt), Math.round(answer))
          .prefill(simulation.vary(50 + 0.3 * prompt, 0.3))
          .decode(simulation.vary(20 * answer * slowdown, 0.2));
    };
  }
}
