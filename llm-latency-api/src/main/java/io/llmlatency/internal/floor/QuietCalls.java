package io.llmlatency.internal.floor;

import io.llmlatency.floor.Floor;
import io.llmlatency.internal.statistics.Statistics;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** Chooses the calls to learn from: those that ran beside the fewest others. */
final class QuietCalls {
  static final int FEWEST = 10;

  /** Concurrencies this close are a tie. */
  static final double TIE = 0.05;

  private QuietCalls() {}

  /** Returns the quietest quarter; or all if the rest are no slower, since few calls fit poorly. */
  static List<Example> among(List<Example> calls) {
    List<Example> idle = calls.stream().filter(Idleness::byMetrics).toList();
    List<Example> quiet = quietest(calls);
    if (idle.size() >= Judge.FEWEST_CALLS || quiet.size() == calls.size()) {
      return idle.size() >= Judge.FEWEST_CALLS ? idle : calls;
    }
    Floor floor = FloorFit.of(quiet, /* fastest= */ false).floor();
    double few = fewInFlight(calls);
    List<Example> rest = calls.stream().filter(call -> call.inFlight() > few).toList();
    List<Example> busy =
        rest.stream().filter(c -> c.size().uncached() <= floor.maxTokens()).toList();
    Set<Example> chosen = Collections.newSetFromMap(new IdentityHashMap<>());
    chosen.addAll(quiet);
    // Long prompts meet more calls only because they take longer, so they are ranked apart.
    chosen.addAll(
        quietest(rest.stream().filter(c -> c.size().uncached() > floor.maxTokens()).toList()));
    if (!isSlower(busy, quiet, c -> c.untilOutput() / c.size().firstOutputOn(floor))
        && !isSlower(busy, quiet, c -> c.afterOutput() / c.size().seenOn(floor))) {
      chosen.addAll(busy);
    }
    return calls.stream().filter(chosen::contains).toList();
  }

  /** The most calls in flight beside the quietest quarter of some calls. */
  static double fewInFlight(List<Example> calls) {
    double share = Math.min(0.99, Math.max(0.25, (FEWEST - 0.5) / calls.size()));
    return Statistics.quantile(calls, share, Example::inFlight) + TIE;
  }

  private static List<Example> quietest(List<Example> calls) {
    double few = fewInFlight(calls);
    return calls.stream().filter(call -> call.inFlight() <= few).toList();
  }

  private static boolean isSlower(
      List<Example> busy, List<Example> quiet, ToDoubleFunction<Example> ratioToFloor) {
    Statistics slow = Statistics.of(busy, call -> Math.log(ratioToFloor.applyAsDouble(call)));
    Statistics fast = Statistics.of(quiet, call -> Math.log(ratioToFloor.applyAsDouble(call)));
    double standardError = Math.sqrt(fast.variance() * (1.0 / fast.count() + 1.0 / slow.count()));
    return slow.mean() - fast.mean() > 2 * standardError;
  }
}
