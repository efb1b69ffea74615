package io.llmlatency.internal.floor;

import io.llmlatency.floor.Floor;
import io.llmlatency.internal.statistics.Statistics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleBiFunction;

/**
 * How the floor of the latest calls differs from the one in use. Changes are logarithms of ratios.
 *
 * @param known the floor in use
 * @param latest the floor that the latest calls alone show
 */
record FloorChange(FloorFit known, FloorFit latest) {
  /** Waits or paces within a quarter of each other are the same server's. */
  static final double SAME = Math.log(1.25);

  double untilOutput() {
    // A floor with no pace says nothing about the tokens in a whole call.
    return change(known.knowsPace() ? Size::firstOutputOn : Size::prefillOn);
  }

  double afterOutput() {
    return change(Size::seenOn);
  }

  double whole() {
    return change(known.knowsPace() ? Size::totalOn : Size::prefillOn);
  }

  /** Returns the latest floor, with the known one's reach. */
  FloorFit fall() {
    return merge(newestFirst(), beyond(known, latest));
  }

  /** Returns a floor from the calls of both. Slower ones only fill gaps, lest it creep up. */
  FloorFit blend() {
    return untilOutput() + afterOutput() <= 0
        ? merge(newestFirst(), known.unloaded())
        : knownWith(known.ofScarceSizes(newestFirst()));
  }

  /** Returns the known floor, with the latest one's reach. */
  FloorFit extend() {
    return knownWith(beyond(latest, known));
  }

  /** Returns the known floor, with the latest pace if that is faster or the only one. */
  FloorFit hold() {
    if (!latest.knowsPace()
        || !latest.separatesPace()
        || (known.knowsPace() && afterOutput() > -SAME / 2)) {
      return known;
    }
    return FloorFit.given(
        known.floor().toBuilder()
            .millisPerOutputToken(latest.floor().millisPerOutputToken())
            .millisPerOutputTokenPerContextToken(
                latest.floor().millisPerOutputTokenPerContextToken())
            .build());
  }

  private FloorFit knownWith(List<Example> more) {
    return more.isEmpty() ? known : merge(known.unloaded(), more);
  }

  /** Calls of other sizes may be many and slow, and must not pull the known floor up. */
  private FloorFit merge(List<Example> preferred, List<Example> others) {
    FloorFit merged = FloorFit.ofEachSize(preferred, others);
    double rise =
        new FloorChange(known, merged)
            .logRatio(known, known.knowsPace() ? Size::totalOn : Size::prefillOn);
    return rise > SAME / 2 ? (whole() < 0 ? latest : known) : merged;
  }

  private List<Example> newestFirst() {
    List<Example> calls = new ArrayList<>(latest.unloaded());
    Collections.reverse(calls);
    return calls;
  }

  private static List<Example> beyond(FloorFit fit, FloorFit other) {
    return fit.unloaded().stream().filter(call -> !other.covers(call.size())).toList();
  }

  /**
   * Each floor may be off for calls of a kind that only the other has seen, as when streamed calls
   * follow whole ones. So this is the lesser change that the calls of either show.
   */
  private double change(ToDoubleBiFunction<Size, Floor> time) {
    double forLatest = logRatio(latest, time);
    double forKnown = logRatio(known, time);
    if (Double.isNaN(forLatest) || Double.isNaN(forKnown)) {
      return Double.isNaN(forLatest) ? 0 : forLatest;
    }
    return forLatest > 0
        ? Math.max(0, Math.min(forLatest, forKnown))
        : Math.min(0, Math.max(forLatest, forKnown));
  }

  /** NaN unless both floors hold for some of a fit's calls. */
  private double logRatio(FloorFit of, ToDoubleBiFunction<Size, Floor> time) {
    return Statistics.median(
        of.unloaded().stream()
            .map(Example::size)
            .filter(known::covers)
            .filter(latest::covers)
            .toList(),
        size ->
            Math.log(
                time.applyAsDouble(size, latest.floor())
                    / time.applyAsDouble(size, known.floor())));
  }
}
