package io.llmlatency.internal.attribution;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/** Makes the {@link Measurement} of one call. */
final class Measurer {
  private static final Duration COLD_START_LOAD = Duration.ofMillis(250);

  private final Evidence evidence;
  private final Timeline timeline;
  private final ServerTimings reported;
  private final Tokens tokens;
  private final Delivery delivery;
  private final Generation generation;
  private final Set<Flag> flags = EnumSet.noneOf(Flag.class);
  private final PhaseCutter phases;
  private Duration routerQueue = Duration.ZERO;

  /**
   * Measures a call.
   *
   * @param modelReasonsUnseen whether its model's earlier calls have hidden their reasoning
   */
  static Measurement measure(Evidence evidence, boolean modelReasonsUnseen) {
    return new Measurer(OutputCap.withUnsentTokens(evidence), modelReasonsUnseen).measure();
  }

  private Measurer(Evidence evidence, boolean modelReasonsUnseen) {
    this.evidence = evidence;
    this.timeline = evidence.timeline();
    this.reported = evidence.reply().reported();
    this.tokens = new Tokens(evidence);
    this.delivery = new Delivery(evidence, tokens.streamed());
    this.generation = new Generation(evidence, tokens, delivery, modelReasonsUnseen);
    this.phases = new PhaseCutter(timeline.end());
  }

  private Measurement measure() {
    raiseFlags();
    Optional<Duration> roundTrip = Network.roundTrip(evidence, flags);
    if (timeline.sent().isPresent() && roundTrip.isEmpty()) {
      flags.add(Flag.NETWORK_PARTIAL);
    }
    Network.cutClientAndNetwork(evidence, roundTrip, phases);
    Optional<Duration> unseen = generation.unseenTime();
    boolean modelRan = Network.wasCrossed(evidence) && !flags.contains(Flag.CACHED_ANSWER);
    Duration unseenCut = modelRan ? cutAtServer(unseen, roundTrip) : Duration.ZERO;
    boolean extrapolated = unseen.isPresent() && generation.isExtrapolated();
    Optional<Duration> timePerToken = generation.timePerToken();
    return new Measurement(
        phases.result(),
        phases.left(),
        routerQueue,
        obstacle(unseen.isPresent()),
        extrapolated ? unseenCut : Duration.ZERO,
        extrapolated ? generation.tokensIn(unseen.get()) : 0,
        timePerToken,
        timePerToken.or(generation::reportedPace),
        tokens.counted(),
        roundTrip,
        flags,
        isForLearning(),
        tokens.reasoning());
  }

  private void raiseFlags() {
    flags.addAll(evidence.flags());
    if (delivery.hasSlowConsumer()) {
      flags.add(Flag.SLOW_CONSUMER);
    }
    if (delivery.isBurst()) {
      flags.add(Flag.BURST);
    }
    if (reported.load().filter(load -> Durations.atLeast(load, COLD_START_LOAD)).isPresent()) {
      flags.add(Flag.COLD_START);
    }
    generation.addFlagsTo(flags);
  }

  /**
   * Cuts in order of trust, so that the weaker evidence yields where the two do not fit. Returns as
   * much of the unseen decoding as did fit.
   */
  private Duration cutAtServer(Optional<Duration> unseen, Optional<Duration> roundTrip) {
    Optional<Duration> tail = delivery.tail();
    tail.ifPresent(time -> phases.cut(Phase.TAIL, time));
    if (timeline.firstToken().isPresent() && (!delivery.isBurst() || unseen.isPresent())) {
      cutSeenDecode(Durations.excess(timeline.end(), tail.orElse(Duration.ZERO)));
    }
    routerQueue = phases.setAside(reported.routerQueue().orElse(Duration.ZERO));
    reported.prefill().ifPresent(time -> phases.cut(Phase.PREFILL, time));
    reported
        .queue()
        .ifPresent(
            time -> phases.cut(Phase.QUEUE, time.plus(reported.load().orElse(Duration.ZERO))));
    Duration unseenCut = unseen.map(time -> phases.cut(Phase.DECODE, time)).orElse(Duration.ZERO);
    if (reported.prefill().or(reported::queue).isPresent() && !delivery.hasSlowConsumer()) {
      Network.beyondRoundTrip(evidence, roundTrip, tail.orElse(Duration.ZERO))
          .ifPresent(time -> phases.cut(Phase.NETWORK, time));
    }
    return unseenCut;
  }

  private void cutSeenDecode(Duration until) {
    Duration pauses = delivery.toolPauses();
    Duration seen = Durations.excess(until, timeline.firstToken().orElseThrow());
    phases.cut(Phase.DECODE, Durations.excess(seen, pauses));
    if (!pauses.isZero()) {
      phases.cut(Phase.SERVER, pauses);
    }
  }

  private Optional<UnsplitReason> obstacle(boolean decodeIsKnown) {
    if (flags.contains(Flag.CACHED_ANSWER)) {
      return Optional.of(UnsplitReason.CACHED_ANSWER);
    } else if (flags.contains(Flag.SERVER_WORK)) {
      return Optional.of(UnsplitReason.SERVER_WORK);
    } else if (delivery.firstTokenMayBeLate() && timeline.firstToken().isPresent()) {
      return Optional.of(UnsplitReason.SLOW_CONSUMER);
    } else if (timeline.firstToken().isEmpty() && !(decodeIsKnown && !delivery.hasSlowConsumer())) {
      return Optional.of(whyNoFirstToken());
    } else if (decodeIsKnown) {
      return Optional.empty();
    } else if (delivery.isBurst()) {
      return Optional.of(UnsplitReason.BURST);
    }
    boolean reasoned = flags.contains(Flag.HIDDEN_REASONING);
    return Optional.of(reasoned ? UnsplitReason.HIDDEN_REASONING : UnsplitReason.HELD_TOKENS);
  }

  private UnsplitReason whyNoFirstToken() {
    if (flags.contains(Flag.UNREADABLE)) {
      return UnsplitReason.UNREADABLE;
    }
    return evidence.request().streamed() ? UnsplitReason.NO_OUTPUT : UnsplitReason.NOT_STREAMED;
  }

  private boolean isForLearning() {
    for (Flag flag : flags) {
      if ((flag.looksLikeSlowServer() && flag != Flag.HIDDEN_REASONING && flag != Flag.BURST)
          || flag == Flag.UNREADABLE) {
        return false;
      }
    }
    return timeline.firstToken().isPresent() || evidence.reply().outcome() == Outcome.OK;
  }
}
