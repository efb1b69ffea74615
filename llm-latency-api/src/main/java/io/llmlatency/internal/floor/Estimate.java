package io.llmlatency.internal.floor;

import io.llmlatency.call.UnsplitReason;
import io.llmlatency.floor.Floor;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a floor makes of one call. Its split is in milliseconds.
 *
 * @param obstacle why the time to the first output cannot be split, if it cannot
 * @param prefill the prefill in that time
 * @param queueOrPrefill the part of it that may be either
 * @param unseenDecode the decoding in it; the rest is queue
 * @param floor the floor, if its parts are known and it holds for this call
 * @param unloaded what the call takes by the floor, if that is known
 */
public record Estimate(
    @Nullable UnsplitReason obstacle,
    double prefill,
    double queueOrPrefill,
    double unseenDecode,
    @Nullable Floor floor,
    @Nullable Unloaded unloaded) {

  /**
   * What a call takes by its floor.
   *
   * @param withNoise the longest time that is no slowdown
   * @param isWork whether the floor is known to hold no load
   */
  public record Unloaded(Duration time, Duration withNoise, boolean isWork) {
    /** The excess of a time: none within the noise, and all of it from twice the noise on. */
    public Duration slowdownIn(Duration taken) {
      Duration beyondNoise = Durations.excess(taken, withNoise);
      return Durations.min(Durations.excess(taken, time), beyondNoise.plus(beyondNoise));
    }
  }

  /** Returns no figure at all. */
  public static Estimate none(UnsplitReason reason) {
    return new Estimate(reason, 0, 0, 0, null, null);
  }
}
