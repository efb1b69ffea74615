package io.llmlatency.internal.attribution;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Finds the time that a call spent before it reached the server, and on the way back. */
final class Network {
  private Network() {}

  /** False only for an HTTP attempt that ended before its request was written. */
  static boolean wasCrossed(Evidence evidence) {
    Timeline timeline = evidence.timeline();
    return timeline.attemptStart().isEmpty()
        || timeline.sent().isPresent()
        || timeline.headers().isPresent()
        || timeline.firstToken().isPresent()
        || evidence.reply().outcome() == Outcome.OK;
  }

  static void cutClientAndNetwork(
      Evidence evidence, Optional<Duration> roundTrip, PhaseCutter phases) {
    Timeline timeline = evidence.timeline();
    timeline.attemptStart().ifPresent(start -> phases.cut(Phase.CLIENT, start));
    if (!wasCrossed(evidence)) {
      phases.cutRest(Phase.NETWORK);
    } else if (timeline.sent().isPresent()) {
      Duration upload =
          Durations.excess(timeline.sent().get(), timeline.attemptStart().orElse(Duration.ZERO));
      phases.cut(Phase.NETWORK, upload.plus(roundTrip.orElse(Duration.ZERO)));
    }
  }

  static Optional<Duration> roundTrip(Evidence evidence, Set<Flag> flags) {
    Timeline timeline = evidence.timeline();
    if (timeline.sent().isEmpty()) {
      return Optional.empty();
    }
    Duration sent = timeline.sent().get();
    Duration longest = longestPossibleRoundTrip(evidence, sent);
    return timeline
        .handshake()
        .or(() -> unexplainedByServer(evidence, sent, flags))
        .map(time -> Durations.min(time, longest));
  }

  /** The time that the server's total leaves over besides the round trip, as at a distant hop. */
  static Optional<Duration> beyondRoundTrip(
      Evidence evidence, Optional<Duration> roundTrip, Duration tail) {
    Timeline timeline = evidence.timeline();
    Duration known = tail.plus(roundTrip.orElse(Duration.ZERO));
    return timeline
        .sent()
        .flatMap(sent -> evidence.reply().reported().total().map(sent::plus))
        .map(explained -> Durations.excess(timeline.end(), explained.plus(known)));
  }

  /** A handshake is one old sample. It yields to a prefill that fits into this call's wait. */
  private static Duration longestPossibleRoundTrip(Evidence evidence, Duration sent) {
    Timeline timeline = evidence.timeline();
    Duration wait = Durations.excess(timeline.firstToken().orElse(timeline.end()), sent);
    Optional<Duration> prefill = evidence.reply().reported().prefill();
    return wait.minus(prefill.filter(time -> Durations.atLeast(wait, time)).orElse(Duration.ZERO));
  }

  private static Optional<Duration> unexplainedByServer(
      Evidence evidence, Duration sent, Set<Flag> flags) {
    Timeline timeline = evidence.timeline();
    ServerTimings reported = evidence.reply().reported();
    Duration untilHeaders = Durations.excess(timeline.headers().orElse(timeline.end()), sent);
    Optional<Duration> byHeaders =
        timeline.headers().flatMap(present -> reported.untilHeaders()).map(untilHeaders::minus);
    Optional<Duration> byTotal =
        flags.contains(Flag.SLOW_CONSUMER)
            ? Optional.empty()
            : reported.total().map(timeline.end().minus(sent)::minus);
    // A server that claims more time than the client saw says nothing about the network.
    return byHeaders
        .or(() -> byTotal)
        .filter(time -> !time.isNegative())
        .map(time -> Durations.min(time, untilHeaders));
  }
}
