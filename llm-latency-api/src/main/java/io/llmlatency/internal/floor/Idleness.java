package io.llmlatency.internal.floor;

import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.internal.statistics.Statistics;
import java.util.List;
import java.util.Set;

/** Decides whether the calls behind a floor met an idle server. */
final class Idleness {
  /** The call itself, and a little for the error of polling. */
  private static final double MOST_CALLS_AT_AN_IDLE_SERVER = 1.5;

  private static final int FEWEST_CALLS_ALONE = 10;

  /** Calls that scatter this little met no other tenant. */
  private static final double STEADY = 0.04;

  /** Nor did calls that scatter this much, if they have too little fixed time to hide a queue. */
  private static final double NOISY = 0.12;

  private static final double LITTLE_FIXED_TIME = 0.2;

  /** The most that an idle server spends on a call, and in steps on each token of its prompt. */
  private static final double MOST_OVERHEAD_MILLIS = 300;

  static final double MOST_STEPS_PER_PROMPT_TOKEN = 0.05;

  private Idleness() {}

  static boolean byMetrics(Example call) {
    return call.call().callsAtServer() <= MOST_CALLS_AT_AN_IDLE_SERVER && call.inFlight() < 1;
  }

  /** Whether the client made these calls one at a time. */
  static boolean ranInTurn(List<Example> calls) {
    return Statistics.share(calls, call -> call.inFlight() <= QuietCalls.TIE) >= 0.95;
  }

  /** Returns the basis of a floor that was fitted to some of these calls. */
  static Basis of(FloorFit fit, List<Example> calls, Set<Sign> signs, Slots slots) {
    if (fit.unloaded().stream().allMatch(Idleness::byMetrics)) {
      return Basis.SERVER_IDLE;
    }
    List<Example> alone =
        calls.stream().filter(call -> call.concurrency() <= QuietCalls.TIE).toList();
    // Where calls overlap to no effect, the server may be too full to notice one more.
    boolean inTurn = ranInTurn(calls);
    return alone.size() >= FEWEST_CALLS_ALONE
            && (inTurn || signs.contains(Sign.CALLS_IN_FLIGHT))
            && Sign.in(alone, /* hosted= */ false).stream().allMatch(Sign.CALLS_IN_FLIGHT::equals)
            && areSteady(alone, fit, inTurn || slots.count() == 1)
            && !Sign.matters(alone, call -> call.call().clues().remainder())
            && !isDisproved(fit, calls)
        ? Basis.ALONE
        : Basis.FASTEST_SEEN;
  }

  /** Whether a call was clearly faster than a floor, in a way that no cache explains. */
  static boolean isDisproved(FloorFit fit, List<Example> calls) {
    return calls.stream()
        .filter(call -> call.slotWait() == 0 && fit.covers(call.size()))
        .anyMatch(call -> call.total() < leastTime(call.size(), fit));
  }

  private static double leastTime(Size size, FloorFit fit) {
    Floor floor = fit.floor();
    boolean mayHitCache = size.uncached() >= Design.SHORTEST_CACHED_PREFIX && fit.separatesPace();
    double time = mayHitCache ? size.decodeOn(floor) : size.totalOn(floor);
    return time * Math.exp(-Math.max(0.08, 5 * fit.scatter()));
  }

  private static boolean areSteady(List<Example> calls, FloorFit fit, boolean ownLoadOnly) {
    Floor floor = fit.floor();
    List<Example> misses =
        calls.stream()
            .filter(call -> !fit.liesAboveCacheHits() || fit.unloaded().contains(call))
            .toList();
    double scatter = Statistics.scatter(misses, fit::error);
    double fixed = floor.overheadMillis();
    double steps =
        Statistics.median(calls, call -> call.size().uncached() * floor.decodeMillis(0, 1));
    // Whole calls show their fixed time only as far as their answers differ in length.
    Statistics lengths = Statistics.of(calls, call -> Math.log((double) call.size().unseen()));
    double error =
        2 * lengths.count() < calls.size()
            ? 0
            : scatter / Math.sqrt(lengths.variance() * lengths.count());
    double fixedShare = Math.max(fixed / Statistics.median(calls, Example::total), 2 * error);
    boolean hidesNoQueue = fixedShare + 2 * error <= LITTLE_FIXED_TIME;
    return scatter <= (ownLoadOnly && hidesNoQueue ? NOISY : STEADY)
        && Sign.waitScatter(misses, floor) <= Sign.UNSTEADY
        && (fixed <= MOST_OVERHEAD_MILLIS + MOST_STEPS_PER_PROMPT_TOKEN * steps || steps == 0);
  }
}
