package io.llmlatency.internal.floor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.llmlatency.floor.Floor;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The server takes 200 ms, 0.1 ms for each prompt token and 10 ms for each output token. */
class FloorFitTest {
  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void streamedWholeAndReasoningCallsShowTheSameFloor() {
    for (double unseenShare : List.of(0.0, 0.8, 1.0)) {
      assertTrueFloor(fit(i -> call(prompt(), answer(), unseenShare, 0)));
    }
  }

  @Test
  void queuedCallsAreLeftOutThoughTheyAreTheMajority() {
    FloorFit fit =
        fit(i -> call(prompt(), answer(), 0, i % 5 < 3 ? random.nextInt(500, 5_000) : 0));

    assertTrueFloor(fit);
    assertThat(fit.unloaded()).hasSizeBetween(48, 52);
  }

  @Test
  void hitsOnAHiddenCacheAreLeftOut() {
    assertTrueFloor(fit(i -> call(3_000 + prompt(), answer(), 0, i % 5 < 3 ? -300 : 0)));
  }

  @Test
  void promptsOfOneSizeShowNoSlopeAndReachLittleFarther() {
    Floor floor = fit(i -> call(1_000, answer(), 0, 0)).floor();

    assertThat(floor.overheadMillis()).isCloseTo(300, withinPercentage(2));
    assertThat(floor.millisPerToken() + floor.millisPerTokenSquared()).isZero();
    assertThat(floor.maxTokens()).isEqualTo(1_500);
  }

  @Test
  void wholeAnswersOfOneLengthShowOnlyTheirTotal() {
    FloorFit fit = fit(i -> call(1_000, 100, 1, 0));

    assertThat(fit.separatesPace()).isFalse();
    assertThat(new Size(1_000, 0, 100, 0).totalOn(fit.floor()))
        .isCloseTo(1_300, withinPercentage(2));
    assertThat(fit.covers(new Size(1_000, 0, 200, 0))).isFalse();
  }

  @Test
  void noCoefficientIsNegative() {
    NonNegativeFit fit = new NonNegativeFit(2);
    fit.add(new double[] {1, 1}, 3, 1);
    fit.add(new double[] {1, 2}, 1, 1);

    double[] coefficients = fit.solve(new double[2]);

    assertThat(coefficients[0]).isCloseTo(2, withinPercentage(0.001));
    assertThat(coefficients[1]).isZero();
  }

  @Test
  void aCallWaitsUntilEnoughOfThoseBeforeItHaveEnded() {
    RecentCalls others = new RecentCalls();
    List.of(300, 500, 900).forEach(end -> others.add(new Sample.When(0, 0, end, 0), Size.NONE));
    Sample call =
        new Sample(
            new Sample.When(100, 1_000, 1_500, 3), new Size(9, 0, 0, 0), 900, 0, Sample.Clues.NONE);

    assertThat(new Slots(1).waitOf(call, others)).isEqualTo(800);
    assertThat(new Slots(2).waitOf(call, others)).isEqualTo(400);
    assertThat(new Slots(4).waitOf(call, others)).isZero();
  }

  private long prompt() {
    return random.nextLong(50, 4_000);
  }

  private long answer() {
    return random.nextLong(5, 100);
  }

  private Example call(long prompt, long answer, double unseenShare, double extraMillis) {
    long unseen = Math.round(answer * unseenShare);
    double untilOutput = (200 + 0.1 * prompt + 10 * unseen + extraMillis) * noise();
    Size size = new Size(prompt, 0, unseen, answer - unseen);
    Sample.When when = new Sample.When(0, 0, 0, 0);
    return new Example(
        new Sample(when, size, untilOutput, 10 * size.seen() * noise(), Sample.Clues.NONE),
        0,
        0,
        0);
  }

  private double noise() {
    return Math.exp(0.03 * random.nextGaussian());
  }

  private static FloorFit fit(IntFunction<Example> call) {
    return FloorFit.of(IntStream.range(0, 128).mapToObj(call).toList(), /* fastest= */ false);
  }

  private static void assertTrueFloor(FloorFit fit) {
    assertThat(fit.separatesPace()).isTrue();
    assertThat(fit.floor().prefillMillis(3_500, 0)).isCloseTo(550, withinPercentage(5));
    assertThat(fit.floor().millisPerToken()).isCloseTo(0.1, withinPercentage(10));
    assertThat(fit.floor().millisPerOutputToken()).isCloseTo(10, withinPercentage(5));
  }
}
