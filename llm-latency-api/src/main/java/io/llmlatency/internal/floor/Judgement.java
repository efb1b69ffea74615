package io.llmlatency.internal.floor;

import io.llmlatency.floor.Floor;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the calls to a model have shown so far. Times are in milliseconds since the epoch.
 *
 * @param fit the fastest that the server has been, and the calls that showed it
 * @param extrapolated a lower floor by the step model, if there is one
 * @param slots how many of the client's calls the server runs at once
 * @param signs the signs of load in the latest calls
 * @param latestSince when the first of those calls ended
 * @param holdsSince when the floor last rose. It says nothing about earlier calls
 * @param ofLongerPrompts for prompts beyond the floor's reach that were seen only under load
 */
record Judgement(
    FloorFit fit,
    @Nullable Floor extrapolated,
    Slots slots,
    Set<Sign> signs,
    double latestSince,
    double holdsSince,
    @Nullable Judgement ofLongerPrompts) {

  private static final double LEAST_NOISE = 0.1;

  static Judgement given(Floor floor) {
    return new Judgement(FloorFit.given(floor), null, Slots.UNLIMITED, Set.of(), 0, 0, null);
  }

  /** The floor to use. */
  Floor floor() {
    return extrapolated == null ? fit.floor() : extrapolated;
  }

  /** Returns the judgement that a call of this size is read against. */
  Judgement forSize(Size size) {
    return ofLongerPrompts == null || fit.reaches(size) ? this : ofLongerPrompts;
  }

  Judgement withLongerPrompts(@Nullable Judgement longer) {
    return new Judgement(fit, extrapolated, slots, signs, latestSince, holdsSince, longer);
  }

  boolean showsLoad() {
    return signs.stream().anyMatch(Sign::showsLoad);
  }

  /** Whether the floor gives a call's whole time. */
  boolean covers(Size size) {
    return fit.covers(size) && (size.unseen() + size.seen() == 0 || fit.knowsPace());
  }

  /** The longest that the usual noise would make a call. */
  double withNoise(Size size) {
    return size.totalOn(floor())
        * Math.exp(
            Math.max(LEAST_NOISE, FloorFit.DEVIATIONS_OF_NOISE * Math.min(fit.scatter(), 1)));
  }
}
