package io.llmlatency.internal.floor;

import static io.llmlatency.internal.floor.FloorChange.SAME;

import io.llmlatency.floor.Floor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A floor, and the rule by which new calls change it. It falls as soon as calls are faster. It
 * rises only if the server itself has become slower, so that an overload never becomes the floor.
 *
 * @param fit the floor in use
 * @param slowerSince the number of the call since which the server has looked slower
 * @param steadySince since when, in milliseconds, calls have kept steadily to a higher floor
 */
record FloorState(FloorFit fit, double slowerSince, double steadySince) {
  private static final double NEVER = Double.POSITIVE_INFINITY;
  private static final int KEPT_CALLS = 128;
  private static final int FEWEST_KEPT_OF_A_SIZE = 6;
  private static final int CALLS_TO_CONFIRM_A_SLOWER_SERVER = 64;

  /** Calls that stay steady for this long are the server's new normal, whatever the cause. */
  private static final double LONGEST_HOLD_MILLIS = (double) Duration.ofHours(3).toMillis();

  static FloorState of(FloorFit fit) {
    return new FloorState(fit, NEVER, NEVER);
  }

  static FloorState given(Floor floor) {
    return of(FloorFit.given(floor));
  }

  /**
   * Returns the state after the latest calls.
   *
   * @param latest the floor that they alone show
   * @param calls how many calls there have been
   */
  FloorState after(FloorFit latest, long calls, double now) {
    FloorChange change = new FloorChange(fit, latest);
    double wait = change.untilOutput();
    double decode = change.afterOutput();
    boolean same = Math.max(wait, decode) <= SAME && !change.isNoisier();
    List<Example> newestFirst = new ArrayList<>(latest.unloaded());
    Collections.reverse(newestFirst);
    // A floor that rests on hidden cache hits is too low, and no server has changed.
    boolean restsOnHits = latest.liesAboveCacheHits() && wait > SAME && decode < SAME;
    if (restsOnHits || (wait + decode < 0 && Math.min(wait, decode) < -SAME)) {
      return of(refit(newestFirst, beyond(latest)));
    } else if (same && wait + decode <= 0) {
      return of(refit(newestFirst, fit.unloaded()));
    }
    double steady = change.isSteady() ? Math.min(steadySince, now) : NEVER;
    double slower =
        steady != NEVER && change.showsSlowerServer()
            ? Math.min(slowerSince, (double) calls)
            : NEVER;
    if (calls - slower >= CALLS_TO_CONFIRM_A_SLOWER_SERVER || now - steady > LONGEST_HOLD_MILLIS) {
      return of(refit(newestFirst, List.of()));
    }
    // The old calls come first, so that a queue that builds slowly cannot replace them.
    return same
        ? new FloorState(refit(fit.unloaded(), newestFirst), NEVER, steady)
        : new FloorState(fit, slower, steady);
  }

  /** The calls whose times do not rest on a number of slots. */
  List<Example> callsWithoutSlotWait() {
    return fit.unloaded().stream().filter(call -> call.slotWait() == 0).toList();
  }

  /** Fits a floor to a few calls of each size, taking the preferred ones while they last. */
  private static FloorFit refit(List<Example> preferred, List<Example> others) {
    List<Example> all = Stream.concat(preferred.stream(), others.stream()).toList();
    long sizes = all.stream().map(FloorState::sizeClass).distinct().count();
    long most = Math.max(FEWEST_KEPT_OF_A_SIZE, KEPT_CALLS / sizes);
    Map<Integer, Integer> taken = new HashMap<>();
    Set<Sample> seen = new HashSet<>();
    List<Example> kept = new ArrayList<>();
    for (Example call : all) {
      if (seen.add(call.call()) && taken.merge(sizeClass(call), 1, Integer::sum) <= most) {
        kept.add(call);
      }
    }
    return FloorFit.of(kept.subList(0, Math.min(kept.size(), 2 * KEPT_CALLS)));
  }

  private List<Example> beyond(FloorFit other) {
    return fit.unloaded().stream().filter(call -> !other.covers(call.size())).toList();
  }

  /** An octave of the prompt, two of the answer, and whether any of the answer was timed. */
  private static int sizeClass(Example call) {
    Size size = call.size();
    int prompt = Long.numberOfLeadingZeros(size.uncached());
    int answer = Long.numberOfLeadingZeros(size.unseen() + size.seen()) / 2;
    return (prompt * Long.SIZE + answer) * 2 + (size.seen() == 0 ? 0 : 1);
  }
}
