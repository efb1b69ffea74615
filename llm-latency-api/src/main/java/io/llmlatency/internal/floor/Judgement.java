package io.llmlatency.internal.floor;

import io.llmlatency.floor.Basis;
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
 * @param unloadedUpTo the longest prompt for which the fit's basis holds, in uncached tokens
 */
record Judgement(
    FloorFit fit,
    @Nullable Floor extrapolated,
    Slots slots,
    Set<Sign> signs,
    double latestSince,
    double holdsSince,
    long unloadedUpTo) {

  private static final double LEAST_NOISE = 0.1;

  static Judgement given(Floor floor) {
    return new Judgement(
        FloorFit.given(floor), null, Slots.UNLIMITED, Set.of(), 0, 0, floor.maxTokens());
  }

  /** The floor to use. */
  Floor floor() {
    return extrapolated == null ? fit.floor() : extrapolated;
  }

  /** The same, with no basis for a prompt that only calls under load have had the like of. */
  Floor floorFor(Size size) {
    return extrapolated != null || size.uncached() <= unloadedUpTo || !floor().basis().isUnloaded()
        ? floor()
        : floor().toBuilder().basis(Basis.FASTEST_SEEN).build();
  }

  /** The same, for no longer prompts than its basis holds for. */
  Floor floorToSave() {
    return extrapolated != null || !floor().basis().isUnloaded()
        ? floor()
        : floor().toBuilder().maxTokens(Math.min(floor().maxTokens(), unloadedUpTo)).build();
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
