package io.llmlatency.guard;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;

/**
 * How long a finished call was queued. An unknown or doubtful time counts as zero, so that calls
 * are diverted only on evidence.
 *
 * @param nanos how long the call was queued
 * @param nanosSince from the queue's end to the call's end
 */
record PastQueue(long nanos, long nanosSince) {
  private static final PastQueue NONE = new PastQueue(0, 0);
  private static final Set<Flag> LIKE_A_QUEUE =
      Set.of(Flag.COLD_START, Flag.SERVER_WORK, Flag.SLOW_CONSUMER);

  /**
   * @param decodeWasSeen false if the call was silent for some of its decoding
   */
  static PastQueue of(CallRecord call, boolean decodeWasSeen) {
    if (!Collections.disjoint(call.flags(), LIKE_A_QUEUE)) {
      return NONE;
    }
    // A hosted API's pace varies from call to call, which adds seconds to a long unseen answer.
    Duration noise =
        decodeWasSeen || call.split() == Split.REPORTED
            ? Duration.ZERO
            : call.unloadedTime().orElse(Duration.ZERO).dividedBy(2);
    Duration rest = call.serverTime().plus(call.phase(Phase.TAIL).orElse(Duration.ZERO));
    return call.phase(Phase.QUEUE)
        .or(call::load)
        .filter(queue -> queue.compareTo(noise) > 0)
        .map(queue -> new PastQueue(queue.toNanos(), rest.minus(queue).toNanos()))
        .orElse(NONE);
  }
}
