package io.llmlatency.guard;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.guard.Simulation.Delivery;
import io.llmlatency.guard.Simulation.Work;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The setting that the docs lead with, {@code maxQueueTime(2s)}, for every kind of call. */
class QueueTimeTest {
  private static final int UNLIMITED = 1_000_000;

  private final Random random = new Random(1);
  private final Simulation world = new Simulation();
  private final Simulation.Server fallback = world.new Server("small:80", UNLIMITED);
  private final QueueGuard guard =
      QueueGuard.builder(world.rig.latency).maxQueueTime(ofSeconds(2)).build();
  private int diverted;

  private Runnable guarded(Simulation.Server primary, Delivery delivery, Supplier<Work> works) {
    return () -> {
      Work work = works.get();
      guard.route(
          primary.describe(delivery).request(),
          () -> primary.call(delivery, work),
          queued -> {
            diverted++;
            return fallback.call(delivery, work);
          });
    };
  }

  private double lognormal(double median, double sigma) {
    return median * Math.exp(sigma * random.nextGaussian());
  }

  /** Three seconds on average. */
  private Work ordinary() {
    return new Work(lognormal(0.2, 0.1), 30 + random.nextInt(53), 0.05);
  }

  private Work noisy() {
    return new Work(lognormal(0.9, 0.75), 21 + (int) lognormal(60, 1), lognormal(0.05, 0.25));
  }

  private Simulation.Server learned(Delivery delivery) {
    Simulation.Server primary = world.new Server("large:80", 10);
    world.randomArrivals(60, 0.5, random, guarded(primary, delivery, this::ordinary));
    world.run();
    assertThat(diverted).isZero();
    return primary;
  }

  @ParameterizedTest
  @CsvSource({
    "STREAMED, 60, 3000", "STREAMED, 2, 1000", "STREAMED, 0.2, 1000",
    "HIDDEN_REASONING, 60, 3000", "HIDDEN_REASONING, 2, 1000", "HIDDEN_REASONING, 0.2, 1000",
    "WHOLE, 60, 3000", "WHOLE, 2, 1000", "WHOLE, 0.2, 1000"
  })
  void aNoisyServerWithNoQueueKeepsItsCalls(Delivery delivery, double perSecond, int calls) {
    Simulation.Server hosted = world.new Server("hosted:443", UNLIMITED);

    world.randomArrivals(calls, perSecond, random, guarded(hosted, delivery, this::noisy));
    world.run();

    assertThat(diverted).isLessThanOrEqualTo(calls / 100);
  }

  @ParameterizedTest
  @CsvSource({"HIDDEN_REASONING, 60, 3000", "WHOLE, 60, 3000", "WHOLE, 0.2, 1000"})
  void soDoesOneWhoseLongAnswersDifferOnlyInPace(Delivery delivery, double perSecond, int calls) {
    Simulation.Server hosted = world.new Server("hosted:443", UNLIMITED);
    Supplier<Work> work = () -> new Work(lognormal(0.9, 0.75), 100, lognormal(0.2, 0.25));

    world.randomArrivals(calls, perSecond, random, guarded(hosted, delivery, work));
    world.run();

    assertThat(diverted).isLessThanOrEqualTo(calls / 100);
  }

  @ParameterizedTest
  @EnumSource
  void aFewLongAnswersAreNoQueue(Delivery delivery) {
    Simulation.Server primary = learned(delivery);

    world.arrivals(8, 1, guarded(primary, delivery, () -> new Work(0.2, 1_200, 0.055)));
    world.after(30, () -> world.arrivals(3, 25, guarded(primary, delivery, this::ordinary)));
    world.run();

    assertThat(diverted).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aColdStartIsNoQueue(Delivery delivery) {
    Simulation.Server primary = learned(delivery);
    world.after(600, () -> {});
    world.run();

    world.arrivals(70, 0, primary::callFromAnotherClient); // Nothing is served for 21 s.
    world.arrivals(20, 2, guarded(primary, delivery, this::ordinary));
    world.run();

    assertThat(diverted).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void twiceTheCapacityIsDivertedInPartAndThenComesBack(Delivery delivery) {
    Simulation.Server primary = learned(delivery);
    Runnable call = guarded(primary, delivery, this::ordinary);

    world.randomArrivals(2_000, 20 / 3.0, random, call);
    Duration p95 = Simulation.p95(world.run(), CallRecord::duration);

    assertThat(p95).isLessThan(ofSeconds(12));
    assertThat(diverted).isBetween(900, 1_300);
    world.arrivals(10, 1, call);
    world.run();
    diverted = 0;
    world.arrivals(50, 1, call);
    world.run();
    assertThat(diverted).isZero();
  }

  @Test
  void unguardedTwiceTheCapacityWaitsForMinutes() {
    Simulation.Server primary = world.new Server("large:80", 10);

    world.randomArrivals(2_000, 20 / 3.0, random, () -> primary.call(Delivery.WHOLE, ordinary()));
    Duration p95 = Simulation.p95(world.run(), CallRecord::duration);

    assertThat(p95).isGreaterThan(ofSeconds(240));
  }

  @ParameterizedTest
  @EnumSource
  void anotherClientsBurstIsSeenBeforeAnyCallInItHasEnded(Delivery delivery) {
    Simulation.Server primary = learned(delivery);

    world.arrivals(200, 0, primary::callFromAnotherClient); // A minute of work.
    world.arrivals(100, 0.5, guarded(primary, delivery, this::ordinary));
    world.run();

    assertThat(diverted).isGreaterThanOrEqualTo(75);
  }

  @Test
  void wholeAnswersOfOneLengthAreGuardedToo() {
    Simulation.Server primary = world.new Server("large:80", 10);
    Runnable call = guarded(primary, Delivery.WHOLE, () -> new Work(lognormal(0.2, 0.1), 57, 0.05));
    world.arrivals(60, 2, call);
    world.run();

    world.arrivals(1_000, 0.15, call);

    assertThat(Simulation.p95(world.run(), CallRecord::duration)).isLessThan(ofSeconds(15));
  }

  @Test
  void callsComeBackEvenIfEveryAnswerTakesLongerThanTheTimeBetweenProbes() {
    Simulation.Server primary = world.new Server("large:80", 100);
    Runnable call =
        guarded(primary, Delivery.WHOLE, () -> new Work(0.2, 700 + random.nextInt(400), 0.05));
    world.arrivals(80, 2, call);
    world.run();

    world.arrivals(4_000, 0, primary::callFromAnotherClient); // Two minutes of work.
    world.arrivals(200, 2, call);
    List<CallRecord> calls = world.run();

    assertThat(diverted).isPositive();
    assertThat(calls.subList(170, 200))
        .allMatch(each -> each.request().endpoint().orElseThrow().equals("large:80"));
  }
}
