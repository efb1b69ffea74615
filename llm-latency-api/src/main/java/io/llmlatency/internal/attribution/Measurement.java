package io.llmlatency.internal.attribution;

import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.internal.floor.Reasoning;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a call shows by itself, before any floor is asked.
 *
 * @param phases those that were measured or reported. Queue and prefill are here only if the server
 *     reported one of them, and server time only for pauses in which it ran tools
 * @param rest the time that is in none of those phases: the wait of a stream, all of a whole
 *     answer's time at the server, or what a server's own figures leave over
 * @param routerQueue the wait that a router reported, which is in neither. It says nothing of the
 *     queue behind the router
 * @param obstacle why the rest may hold more than queue and prefill. Without one, the decode phase
 *     is complete, unseen decoding included
 * @param extrapolated the part of decode that was taken out of the wait as tokens × pace. The wait
 *     is off by as much as this is
 * @param extrapolatedTokens the tokens in that part
 * @param timePerOutputToken the pace of a stream that was seen as it was made
 * @param pace the same, or else by the server's decode time
 * @param outputTokens all that were generated, if the server gave a usable count
 * @param isForLearning whether its times show only the server's inference, so that a floor may
 *     learn
 * @param reasoning what it says about later calls to its model
 */
record Measurement(
    Map<Phase, Duration> phases,
    Duration rest,
    Duration routerQueue,
    Optional<UnsplitReason> obstacle,
    Duration extrapolated,
    long extrapolatedTokens,
    Optional<Duration> timePerOutputToken,
    Optional<Duration> pace,
    Optional<Long> outputTokens,
    Optional<Duration> roundTrip,
    Set<Flag> flags,
    boolean isForLearning,
    Reasoning reasoning) {

  /** Whether the server reported its queue or its prefill. */
  boolean isReported() {
    return phases.containsKey(Phase.QUEUE) || phases.containsKey(Phase.PREFILL);
  }

  Duration phase(Phase phase) {
    return phases.getOrDefault(phase, Duration.ZERO);
  }
}
