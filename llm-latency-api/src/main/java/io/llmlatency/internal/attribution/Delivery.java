package io.llmlatency.internal.attribution;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Gap;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Judges how far a stream's arrival times show the model, and not a buffer or a slow caller. */
final class Delivery {
  /** Shorter delays are within the noise of a scheduler and a garbage collector. */
  static final Duration NOTICEABLE_DELAY = Duration.ofMillis(50);

  /** No model streams faster: tokens that are closer than this were held back on the way. */
  private static final long FASTEST_TOKEN_NANOS = 100_000;

  /** A one-word answer and its end-of-text token come together without any buffering. */
  private static final long SMALLEST_BURST_TOKENS = 3;

  static final Duration SHORTEST_TAIL = Duration.ofMillis(100);
  private static final Duration SHORTEST_TOOL_PAUSE = Duration.ofMillis(250);
  private static final int TOOL_PAUSE_RATIO = 3;

  private final Evidence evidence;
  private final Timeline timeline;
  private final long streamedTokens;
  private final Duration seenTime;

  Delivery(Evidence evidence, long streamedTokens) {
    this.evidence = evidence;
    this.timeline = evidence.timeline();
    this.streamedTokens = streamedTokens;
    Duration first = timeline.firstToken().orElse(Duration.ZERO);
    this.seenTime = Durations.excess(timeline.lastToken().orElse(first), first);
  }

  boolean hasSlowConsumer() {
    return has(Flag.SLOW_CONSUMER) || startedReadingLate() || fellBehind();
  }

  /** Whether the caller read late, unless it is known to have fallen behind only afterwards. */
  boolean firstTokenMayBeLate() {
    return startedReadingLate() || (has(Flag.SLOW_CONSUMER) && !fellBehind());
  }

  boolean isBurst() {
    return has(Flag.BURST)
        || (streamedTokens >= SMALLEST_BURST_TOKENS && cameTogether() && !hasSlowConsumer());
  }

  boolean cameTogether() {
    Duration waited = Durations.excess(seenTime, timeline.consumerDelayAfterFirstToken());
    return timeline.lastToken().isPresent()
        && waited.toNanos() / Math.max(1, streamedTokens - 1) < FASTEST_TOKEN_NANOS;
  }

  /** From the last output to the end of a finished answer, if the server is what held it open. */
  Optional<Duration> tail() {
    if (evidence.reply().outcome() != Outcome.OK || has(Flag.UNREADABLE)) {
      return Optional.empty();
    }
    Duration shortest = SHORTEST_TAIL.plus(timeline.consumerDelayAfterFirstToken());
    return timeline
        .firstToken()
        .flatMap(first -> timeline.lastToken().map(last -> Durations.max(first, last)))
        .map(timeline.end()::minus)
        .filter(tail -> Durations.atLeast(tail, shortest));
  }

  /**
   * The pauses in which a server with tools of its own ran them. Few servers mark these, so they
   * are told by their length against the median pause.
   */
  Duration toolPauses() {
    if (!has(Flag.SERVER_WORK)) {
      return Duration.ZERO;
    }
    List<Gap> gaps = evidence.reply().gaps();
    Duration shortest =
        Durations.max(
            SHORTEST_TOOL_PAUSE, Stalls.quantile(gaps, 0.5).multipliedBy(TOOL_PAUSE_RATIO));
    double millis =
        gaps.stream()
            .filter(gap -> Durations.atLeast(gap.length(), shortest))
            .mapToDouble(gap -> Durations.toMillis(gap.length()) * gap.count())
            .sum();
    return Durations.ofMillis(Math.min(millis, Durations.toMillis(seenTime)));
  }

  private boolean startedReadingLate() {
    return matters(
        timeline.consumerDelayBeforeFirstToken(), timeline.firstToken().orElse(timeline.end()));
  }

  private boolean fellBehind() {
    return matters(timeline.consumerDelayAfterFirstToken(), seenTime);
  }

  private static boolean matters(Duration delay, Duration within) {
    return Durations.atLeast(delay, NOTICEABLE_DELAY) && delay.toNanos() >= within.toNanos() / 10;
  }

  private boolean has(Flag flag) {
    return evidence.flags().contains(flag);
  }
}
