package io.llmlatency.internal.floor;

import io.llmlatency.floor.Floor;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Keeps this client's own load out of a floor. */
final class QuietCalls {
  private static final int FEWEST_CALLS = 10;

  /** Concurrencies this close are a tie. */
  private static final double TIE = 0.05;

  private static final double STANDARD_ERRORS = 2;

  private QuietCalls() {}

  /**
   * Fits the quarter of the calls that ran beside the fewest others. Without this: 10% instead of
   * 7.9% of whole calls to vLLM. If the rest are no slower, it fits all of them, since a few noisy
   * calls give a poor floor. Without that: 52% instead of 2.3% on an RTX 4090.
   */
  static FloorFit fit(List<Example> calls) {
    List<Example> quiet = quietest(calls);
    FloorFit fit = FloorFit.of(quiet);
    Floor floor = fit.floor();
    Set<Example> chosen = new HashSet<>(quiet);
    int fitted = chosen.size();
    Map<Boolean, List<Example>> restByReach =
        calls.stream()
            .filter(call -> !chosen.contains(call))
            .collect(Collectors.partitioningBy(c -> c.size().uncached() <= floor.maxTokens()));
    List<Example> busy = restByReach.getOrDefault(true, List.of());
    boolean loadShows =
        isSlower(busy, quiet, c -> c.untilOutput() / c.size().firstOutputOn(floor))
            || isSlower(busy, quiet, c -> c.call().afterOutput() / c.size().seenOn(floor));
    // Long prompts meet more calls only because they take longer, so they are ranked apart.
    chosen.addAll(quietest(restByReach.getOrDefault(false, List.of())));
    chosen.addAll(loadShows ? List.of() : busy);
    return chosen.size() == fitted
        ? fit
        : FloorFit.of(calls.stream().filter(chosen::contains).toList());
  }

  private static List<Example> quietest(List<Example> calls) {
    double[] sorted = calls.stream().mapToDouble(Example::inFlight).sorted().toArray();
    int wanted = Math.min(calls.size(), Math.max(FEWEST_CALLS, calls.size() / 4));
    return calls.stream().filter(call -> call.inFlight() <= sorted[wanted - 1] + TIE).toList();
  }

  private static boolean isSlower(
      List<Example> busy, List<Example> quiet, ToDoubleFunction<Example> ratioToFloor) {
    Statistics slow = Statistics.of(busy, call -> Math.log(ratioToFloor.applyAsDouble(call)));
    Statistics fast = Statistics.of(quiet, call -> Math.log(ratioToFloor.applyAsDouble(call)));
    double standardError = Math.sqrt(fast.variance() * (1.0 / fast.count() + 1.0 / slow.count()));
    return slow.mean() - fast.mean() > STANDARD_ERRORS * standardError;
  }
}
