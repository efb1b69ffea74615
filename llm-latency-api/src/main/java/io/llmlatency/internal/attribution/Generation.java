package io.llmlatency.internal.attribution;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * Finds a call's pace, and the decoding that went on unseen before its first token: hidden
 * reasoning, and tokens that were held back.
 *
 * <p>That time is the server's figure, or else runs from a marker in the stream, or else is tokens
 * × pace. The last assumes that unseen tokens took as long as the seen ones. Gateways move markers,
 * so one is believed only where the tokens could have filled the time that it claims.
 */
final class Generation {
  /** A marker and the tokens agree if neither gives a time this many times the other's. */
  private static final double AGREEMENT = 1.5;

  /** A marker closer than this to the first output was probably held back with it. */
  private static final Duration SHORTEST_MARKED_TIME = Duration.ofMillis(100);

  /** Fewer tokens give too rough a pace to overrule a marker, and too little time to matter. */
  private static final long SEVERAL_TOKENS = 10;

  /** The most unseen tokens that each seen one may stand for, since its error grows with them. */
  private static final long MOST_UNSEEN_PER_SEEN = 50;

  private final Evidence evidence;
  private final Timeline timeline;
  private final Tokens tokens;
  private final Delivery delivery;

  /** When output began to come token for token, and how long it went on. */
  private final Duration streamStart;

  private final Duration streamTime;
  private final Optional<Duration> markedTime;
  private final boolean hidesReasoning;

  Generation(Evidence evidence, Tokens tokens, Delivery delivery, boolean modelReasonsUnseen) {
    this.evidence = evidence;
    this.timeline = evidence.timeline();
    this.tokens = tokens;
    this.delivery = delivery;
    Duration last = timeline.lastToken().or(timeline::firstToken).orElse(timeline.end());
    this.streamStart =
        (tokens.beginWithSummary() ? timeline.firstAnswer() : timeline.firstToken()).orElse(last);
    this.streamTime = Durations.excess(last, streamStart);
    boolean suspected = tokens.mayHideReasoning(modelReasonsUnseen);
    this.markedTime =
        timeline
            .generationStart()
            .map(streamStart::minus)
            .filter(time -> suspected && agreesWithTokens(time));
    this.hidesReasoning = suspected && !reasoningBlockWasEmpty();
  }

  /** Adds the flags that follow from the stream, and takes out one that it disproves. */
  void addFlagsTo(Set<Flag> flags) {
    if (hidesReasoning) {
      flags.add(Flag.HIDDEN_REASONING);
    } else if (timeline.generationStart().isPresent() && timeline.firstToken().isPresent()) {
      flags.remove(Flag.HIDDEN_REASONING);
    }
    if (!hidesReasoning && unseenByPace().filter(Generation::isNoticeable).isPresent()) {
      flags.add(Flag.HELD_TOKENS);
    }
    if (seenPace().isPresent() && tokens.counted().isEmpty()) {
      flags.add(Flag.CHUNKS_AS_TOKENS);
    }
  }

  /** The pace of a stream that was seen as it was made. */
  Optional<Duration> timePerToken() {
    if (!isPaced()) {
      return Optional.empty();
    }
    boolean serverSawMore = unseenByServer().filter(Generation::isNoticeable).isPresent();
    return (serverSawMore ? reportedPace() : Optional.<Duration>empty())
        .or(this::seenPace)
        .or(() -> markedTime.flatMap(time -> overAllTokens(time.plus(streamTime))));
  }

  Optional<Duration> reportedPace() {
    return isOneGeneration()
        ? evidence.reply().reported().decode().flatMap(this::overAllTokens)
        : Optional.empty();
  }

  /** The decoding before the first token, or in all if none was seen. Empty if it is unknown. */
  Optional<Duration> unseenTime() {
    if (evidence.reply().reported().decode().isPresent()) {
      return unseenByServer();
    } else if (timeline.firstToken().isEmpty() || delivery.isBurst() || has(Flag.SERVER_WORK)) {
      return Optional.empty();
    }
    Duration summaryTime = Durations.excess(streamStart, timeline.firstToken().get());
    boolean negligible = !hidesReasoning && tokens.inFirstOutput() < SEVERAL_TOKENS;
    return markedTime
        .or(this::unseenByPace)
        .map(time -> Durations.excess(time, summaryTime))
        .or(() -> negligible ? Optional.of(Duration.ZERO) : Optional.empty());
  }

  /** Whether {@link #unseenTime} is tokens × pace, and so no more exact than that. */
  boolean isExtrapolated() {
    return evidence.reply().reported().decode().isEmpty()
        && markedTime.isEmpty()
        && unseenByPace().filter(time -> !time.isZero()).isPresent();
  }

  /** How many tokens an extrapolated time stands for. */
  long tokensIn(Duration time) {
    return Math.round((double) time.toNanos() / Math.max(1, seenPace().orElseThrow().toNanos()));
  }

  private Optional<Duration> unseenByServer() {
    Duration seen = Durations.excess(timeline.end(), timeline.firstToken().orElse(timeline.end()));
    return evidence.reply().reported().decode().map(decode -> Durations.excess(decode, seen));
  }

  private Optional<Duration> unseenByPace() {
    boolean supported = unseenTokens() <= MOST_UNSEEN_PER_SEEN * pacedTokens();
    return supported && (!hidesReasoning || tokens.hidden() > 0)
        ? seenPace().map(pace -> times(pace, unseenTokens()))
        : Optional.empty();
  }

  private Optional<Duration> seenPace() {
    // Servers that do not count reasoning apart may say that it was zero.
    boolean countHoldsReasoning =
        hidesReasoning && tokens.hidden() == 0 && tokens.counted().isPresent();
    return hasSeenPace() && !countHoldsReasoning
        ? Optional.of(per(streamTime, pacedTokens()))
        : Optional.empty();
  }

  private boolean hasSeenPace() {
    boolean oneChunk = evidence.reply().outputChunks().isPresent() && tokens.streamedChunks() < 2;
    return isPaced()
        && !oneChunk
        && pacedTokens() > 0
        && !streamTime.isZero()
        && !delivery.cameTogether();
  }

  private boolean isPaced() {
    return timeline.lastToken().isPresent()
        && !delivery.hasSlowConsumer()
        && !delivery.isBurst()
        && isOneGeneration();
  }

  private boolean isOneGeneration() {
    return !has(Flag.MULTIPLE_CHOICES) && !has(Flag.SERVER_WORK) && !has(Flag.CACHED_ANSWER);
  }

  private boolean agreesWithTokens(Duration marked) {
    boolean comparable = hasSeenPace() && tokens.counted().isPresent();
    if (comparable && tokens.hidden() > 0 && pacedTokens() >= SEVERAL_TOKENS) {
      Duration expected = times(per(streamTime, pacedTokens()), unseenTokens());
      return isWithin(marked, expected) && isWithin(expected, marked);
    } else if (comparable && tokens.hidden() == 0 && tokens.streamedChunks() > 1) {
      // With no count of the reasoning, one token a chunk gives the longest that it can have taken.
      long chunks = tokens.streamedChunks();
      Duration longest =
          times(per(streamTime, chunks - 1), Math.max(0, tokens.streamed() - chunks));
      return Durations.atLeast(marked, SHORTEST_MARKED_TIME) && isWithin(marked, longest);
    }
    return Durations.atLeast(marked, SHORTEST_MARKED_TIME);
  }

  /** OpenAI opens and closes a reasoning item even where the model skips reasoning. */
  private boolean reasoningBlockWasEmpty() {
    return timeline.generationStart().isPresent()
        && markedTime.isEmpty()
        && tokens.countedNoReasoning()
        && !tokens.beginWithSummary();
  }

  /** Those that were made while the client watched. */
  private long pacedTokens() {
    return tokens.streamed() - tokens.inFirstOutput();
  }

  /** The very first token is the end of prefill, so it is not among them. */
  private long unseenTokens() {
    return tokens.hidden() + tokens.inFirstOutput() - 1;
  }

  private Optional<Duration> overAllTokens(Duration decode) {
    return tokens.counted().filter(all -> all > 1).map(all -> per(decode, all - 1));
  }

  /** Returns the product, up to the call's duration. */
  private Duration times(Duration pace, long count) {
    double millis = Durations.toMillis(pace) * count;
    return Durations.ofMillis(Math.min(millis, Durations.toMillis(timeline.end())));
  }

  private static Duration per(Duration time, long count) {
    return Durations.ofNanos(time.toNanos() / count);
  }

  private static boolean isWithin(Duration time, Duration limit) {
    double slack = Durations.toMillis(Delivery.NOTICEABLE_DELAY);
    return Durations.toMillis(time) <= AGREEMENT * Durations.toMillis(limit) + slack;
  }

  private static boolean isNoticeable(Duration time) {
    return Durations.atLeast(time, Delivery.NOTICEABLE_DELAY);
  }

  private boolean has(Flag flag) {
    return evidence.flags().contains(flag);
  }
}
