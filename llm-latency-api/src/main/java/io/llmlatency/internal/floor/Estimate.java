package io.llmlatency.internal.floor;

import io.llmlatency.call.UnsplitReason;
import io.llmlatency.floor.Floor;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a floor makes of one call. Its split is in milliseconds.
 *
 * @param obstacle why the time to the first output cannot be split, if it cannot
 * @param prefill the prefill in that time
 * @param unseenDecode the decoding in it; the rest is queue
 * @param floor the floor, if its parts are known and it holds for this call
 * @param unloaded what the call would take with no load, if that is known
 */
public record Estimate(
    @Nullable UnsplitReason obstacle,
    double prefill,
    double unseenDecode,
    @Nullable Floor floor,
    @Nullable Duration unloaded) {

  /** Returns no figure at all. */
  public static Estimate none(UnsplitReason reason) {
    return new Estimate(reason, 0, 0, null, null);
  }
}
