package io.llmlatency.cli.comparison;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.Figure;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How often the verdicts are right, over many seeded runs of a simulated queue. */
class VerdictSimulationTest {
  private static final int RUNS = Integer.getInteger("runs", 200);

  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({"1, 0.55, true, 300", "1, 0.9, true, 300", "4, 0.8, false, 300", "2, 0.9, true, 40"})
  void aServerSeldomDiffersFromItself(int slots, double utilisation, boolean reports, int calls) {
    SimulatedQueue server = new SimulatedQueue(slots, utilisation, 1, reports);
    assertSeldomDiffer(() -> server.run(calls, random));
  }

  @ParameterizedTest
  @CsvSource({"4, 0.9, 20", "8, 0.95, 20", "32, 0.97, 100"})
  void norDoSlicesOfABusyQueue(int slots, double utilisation, int calls) {
    SimulatedQueue server = new SimulatedQueue(slots, utilisation, 1, /* reportsTimings= */ true);
    assertSeldomDiffer(() -> server.run(/* earlier= */ 2_000, calls, random));
  }

  private static void assertSeldomDiffer(Supplier<Side> server) {
    Map<String, Integer> wrong = new TreeMap<>();
    int gates = 0;

    Side last = server.get();
    for (int run = 0; run < RUNS; run++) {
      StepComparison step = StepComparison.of(null, last, server.get());
      last = step.after();
      for (FigureChange change : step.changes()) {
        wrong.merge(
            change.figure() + " P" + change.percentile(),
            change.verdict().differs() ? 1 : 0,
            Integer::sum);
      }
      gates += step.regressed() ? 1 : 0;
    }

    assertThat(wrong).containsKeys("QUEUE P50", "TTFT P95", "DURATION P95", "TPOT P50");
    assertThat(wrong)
        .allSatisfy((figure, runs) -> assertThat(runs).as(figure).isLessThanOrEqualTo(RUNS / 20));
    assertThat(gates).as("the gate, which heeds six verdicts").isLessThanOrEqualTo(RUNS / 10);
  }

  @Test
  void aPaceThatIsAFifthSlowerIsFoundFrom300Calls() {
    SimulatedQueue server = new SimulatedQueue(4, 0.8, 1, /* reportsTimings= */ true);
    int found = 0;
    int covered = 0;

    for (int run = 0; run < RUNS; run++) {
      FigureChange pace =
          FigureChange.of(
              Figure.TPOT,
              50,
              server.run(300, random).sample(),
              server.withPace(1.2).run(300, random).sample());
      found += pace.verdict() == Verdict.SLOWER ? 1 : 0;
      covered += pace.size().low() <= 0.2 && 0.2 <= pace.size().high() ? 1 : 0;
    }

    assertThat(found).isGreaterThanOrEqualTo(RUNS * 95 / 100);
    assertThat(covered).isGreaterThanOrEqualTo(RUNS * 95 / 100);
  }

  @Test
  void soIsOneThatDriftsWithTheSizeOfTheBatch() {
    long found =
        IntStream.range(0, RUNS)
            .filter(run -> PercentileDifference.of(drifting(1), drifting(1.2), 50, 1).low() > 0)
            .count();

    assertThat(found).isGreaterThanOrEqualTo(RUNS * 90 / 100);
  }

  @ParameterizedTest
  @CsvSource({"0.5, 30, 0, 5", "0.8, 200, 0, 5", "1.5, 100, 85, 100", "2, 30, 90, 100"})
  void anOverloadIsUnsustainable(double utilisation, int calls, int leastPercent, int mostPercent) {
    SimulatedQueue server = new SimulatedQueue(2, utilisation, 1, /* reportsTimings= */ true);

    long marked =
        IntStream.range(0, RUNS).filter(run -> server.run(calls, random).unsustainable()).count();

    assertThat(100 * marked / RUNS).isBetween((long) leastPercent, (long) mostPercent);
  }

  /** Returns 300 values that wander by 5%, each keeping nine tenths of the last one's deviation. */
  private double[] drifting(double level) {
    double[] values = new double[300];
    double deviation = random.nextGaussian();
    for (int i = 0; i < values.length; i++) {
      deviation = 0.9 * deviation + Math.sqrt(1 - 0.9 * 0.9) * random.nextGaussian();
      values[i] = level * Math.exp(0.05 * deviation + 0.03 * random.nextGaussian());
    }
    return values;
  }
}
