package io.llmlatency.timeout;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Gap;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.TurnRecord;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What one call needed of each kind of timeout, in microseconds. Immutable once made. */
final class TimeoutSample {
  /** A shorter answer's pace is too noisy to project from. */
  private static final long MIN_CHUNKS_FOR_PACE = 5;

  /** A usage event and a terminator follow the last output within this time. */
  private static final long USUAL_TAIL = 250 * Micros.MILLISECOND;

  final HopChain chain;
  final TerminationCause termination;
  long duration = Micros.UNKNOWN;
  long attempt = Micros.UNKNOWN;
  long silence = Micros.UNKNOWN;
  long headers = Micros.UNKNOWN;
  long firstToken = Micros.UNKNOWN;
  long perToken = Micros.UNKNOWN;
  long maxTokens = Micros.UNKNOWN;

  /** How long the stream stayed open after a finished answer. */
  long tail;

  int attemptNumber = 1;
  boolean neverConnected;
  boolean gotNoByte;
  boolean silenceInferred;
  boolean endedInSilence;
  boolean usedHalfItsCap;

  TimeoutSample(CallRecord call, TerminationCause termination, HopChain chain) {
    this.chain = chain;
    this.termination = termination;
    Timeline timeline = call.timeline();
    long start = Math.max(0, Micros.of(timeline.attemptStart()));
    duration = Micros.of(timeline.end());
    attempt = Math.max(0, duration - start);
    headers = timeline.headers().isPresent() ? Micros.of(timeline.headers()) - start : attempt;
    silenceInferred = timeline.longestSilence().isEmpty();
    silence = silenceInferred ? inferSilence(call) : Micros.of(timeline.longestSilence());
    endedInSilence = duration - Micros.of(timeline.lastToken()) >= silence - slack(silence);
    tail = tail(call, termination);
    neverConnected = TerminationCause.wasNeverSent(timeline) && timeline.connect().isEmpty();
    gotNoByte =
        termination != TerminationCause.NONE
            && timeline.attemptStart().isPresent()
            && !TerminationCause.gotAByte(timeline);
    attemptNumber = call.request().attempt();
    maxTokens = call.request().maxTokens().orElse(Micros.UNKNOWN);
    usedHalfItsCap =
        maxTokens > 0 && 2 * call.reply().usage().outputTokens().orElse(0L) >= maxTokens;
    if (timeline.firstToken().isPresent()
        && call.reply().outputChunks().orElse(Long.MAX_VALUE) >= MIN_CHUNKS_FOR_PACE) {
      firstToken = Micros.of(timeline.firstToken()) - start;
      perToken = Micros.of(call.timePerOutputToken());
    }
  }

  /** An attempt that had no reply until it timed out. */
  TimeoutSample(Duration waited, HopChain chain) {
    this.chain = chain;
    this.termination = TerminationCause.CLIENT_TIMEOUT;
    duration = Micros.of(waited);
    attempt = duration;
    silence = duration;
    headers = duration;
    endedInSilence = true;
    gotNoByte = true;
  }

  /** A turn, of which only its caller's total limit sees anything. */
  TimeoutSample(TurnRecord turn, HopChain chain) {
    this.chain = chain;
    this.termination =
        turn.outcome() == Outcome.OK ? TerminationCause.NONE : TerminationCause.CANCELLED;
    duration = Micros.of(turn.duration());
  }

  TimeoutSample(Expectation expected, HopChain chain) {
    this.chain = chain;
    this.termination = TerminationCause.NONE;
    firstToken = Micros.of(expected.firstToken());
    perToken = Micros.of(expected.timePerOutputToken());
    maxTokens = expected.maxTokens().orElse(Micros.UNKNOWN);
    usedHalfItsCap = true;
    long stated = Micros.of(expected.longestSilence());
    duration = Math.max(Micros.of(expected.duration()), Math.max(firstToken, stated));
    attempt = duration;
    silence = stated != Micros.UNKNOWN ? stated : expected.streamed() ? firstToken : duration;
    // Many servers hold their headers until the first token.
    headers =
        firstToken == Micros.UNKNOWN || !expected.streamed()
            ? silence
            : Math.min(silence, firstToken);
  }

  /** Returns the time that a hop's timer saw. */
  long timeAt(Hop hop) {
    return switch (hop.kind()) {
      case TOTAL -> hop.side() == Hop.Side.CALLER ? duration : attempt;
      case IDLE -> silence;
      case HEADERS -> headers;
      case CONNECT -> attempt;
    };
  }

  /**
   * As {@link #timeAt}, but a call that was cut just before the limit counts as having reached it.
   */
  long neededAt(Hop hop) {
    long time = timeAt(hop);
    long limit = hop.limitMicros();
    return termination != TerminationCause.NONE && time >= limit - slack(limit)
        ? Math.max(time, limit)
        : time;
  }

  boolean exceeds(Hop hop) {
    return termination == TerminationCause.NONE
        ? timeAt(hop) > hop.limitMicros()
        : neededAt(hop) >= hop.limitMicros();
  }

  /** Returns the known timeout that cut this call, if one fits. */
  Optional<Hop> firedHop() {
    Comparator<Hop> gatewaysLast =
        Comparator.comparing(
            hop ->
                termination == TerminationCause.CLIENT_TIMEOUT && hop.side() == Hop.Side.GATEWAY);
    return chain.hops().stream()
        .filter(hop -> termination.canComeFrom(hop.side()) && couldHaveFired(hop))
        .min(gatewaysLast.thenComparingLong(hop -> Math.abs(timeAt(hop) - hop.limitMicros())));
  }

  Optional<Hop> firedConnectTimeout() {
    return termination == TerminationCause.CLIENT_TIMEOUT && neverConnected
        ? chain.connect().filter(this::exceeds)
        : Optional.empty();
  }

  /**
   * False for a server that cannot be reached, and for a caller who cancels before any deadline.
   */
  boolean isRelevant() {
    return termination == TerminationCause.CANCELLED
        ? chain.hops().stream().anyMatch(hop -> hop.isDeclared() && exceeds(hop))
        : firedConnectTimeout().isEmpty();
  }

  /** Whether the call was cut or outlasted a limit, but only after it had its whole answer. */
  boolean overranAfterAnswer() {
    if (tail <= USUAL_TAIL) {
      return false;
    }
    List<Hop> exceeded = chain.hops().stream().filter(this::exceeds).toList();
    return (termination != TerminationCause.NONE || !exceeded.isEmpty())
        && exceeded.stream().allMatch(this::answerFitsWithin);
  }

  private boolean answerFitsWithin(Hop hop) {
    return switch (hop.kind()) {
      case TOTAL -> timeAt(hop) - tail <= hop.limitMicros();
      case IDLE -> endedInSilence;
      case HEADERS, CONNECT -> false;
    };
  }

  private static long tail(CallRecord call, TerminationCause termination) {
    Timeline timeline = call.timeline();
    boolean finished =
        termination == TerminationCause.NONE
            || (call.reply().finishReason().isPresent()
                && !call.flags().contains(Flag.MULTIPLE_CHOICES));
    return finished && timeline.lastToken().isPresent()
        ? Micros.of(timeline.end())
            - Micros.of(timeline.lastToken())
            - Micros.of(timeline.consumerDelayAfterFirstToken())
        : 0;
  }

  /**
   * Whether a hop's limit fits the moment of the cut. The client's own does however late the caller
   * noticed; any other must be close.
   */
  private boolean couldHaveFired(Hop hop) {
    long lateness = timeAt(hop) - hop.limitMicros();
    long allowed = Math.max(500 * Micros.MILLISECOND, hop.limitMicros() / 20);
    return exceeds(hop)
        && (hop.kind() != LimitKind.IDLE || endedInSilence)
        && (hop.side() == Hop.Side.CLIENT || lateness <= allowed);
  }

  /** A hop's timer may start a little before this library's. */
  private static long slack(long limit) {
    return Math.max(limit / 50, Math.min(100 * Micros.MILLISECOND, limit / 10));
  }

  /**
   * Estimates the longest silence for a log that lacks it, as the longest gap between known events.
   * It assumes that the server sent no pings.
   */
  private static long inferSilence(CallRecord call) {
    Timeline timeline = call.timeline();
    long sent = Math.max(0, Micros.of(timeline.sent().or(timeline::attemptStart)));
    long headers = Math.max(sent, Micros.of(timeline.headers()));
    long firstOutput = Micros.of(timeline.firstToken().orElse(timeline.end()));
    long longest = Math.max(headers - sent, firstOutput - headers);
    if (timeline.lastToken().isPresent()) {
      longest = Math.max(longest, Micros.of(timeline.end()) - Micros.of(timeline.lastToken()));
    }
    for (Gap gap : call.interTokenLatency()) {
      longest = Math.max(longest, Micros.of(gap.length()));
    }
    return longest;
  }

  /** Whether the call was cut, or came within {@code headroom} of a limit. */
  boolean isAtRisk(double headroom) {
    for (Hop hop : chain.hops()) {
      if (isNear(hop, headroom)) {
        return true;
      }
    }
    return termination != TerminationCause.NONE;
  }

  boolean isNear(Hop hop, double headroom) {
    return exceeds(hop) || timeAt(hop) > hop.limitMicros() * (1 - headroom);
  }
}
