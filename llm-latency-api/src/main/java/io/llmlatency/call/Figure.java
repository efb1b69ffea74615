package io.llmlatency.call;

import java.time.Duration;
import java.util.Optional;

/** A time that has one value per call and can be gathered over many, as in a histogram. */
public enum Figure {
  /** {@link Phase#CLIENT}. */
  CLIENT,
  /** {@link Phase#NETWORK}. */
  NETWORK,
  /** {@link Phase#QUEUE}. */
  QUEUE,
  /** {@link Phase#PREFILL}. */
  PREFILL,
  /** {@link Phase#SERVER}. */
  SERVER,
  /** {@link Phase#DECODE}. */
  DECODE,
  /** {@link Phase#TAIL}. */
  TAIL,
  /** {@link CallRecord#slowdown}. It lies within prefill and decode, and is not a phase. */
  SLOWDOWN,
  /** {@link Timeline#firstToken}. */
  TTFT,
  /** {@link Timeline#firstAnswer}. */
  FIRST_ANSWER,
  /** {@link Timeline#tenthToken}. */
  TENTH_TOKEN,
  /** {@link CallRecord#timePerOutputToken}. */
  TPOT,
  /** {@link CallRecord#duration}. */
  DURATION;

  /** Returns the figure for a phase. */
  public static Figure of(Phase phase) {
    return switch (phase) {
      case CLIENT -> CLIENT;
      case NETWORK -> NETWORK;
      case QUEUE -> QUEUE;
      case PREFILL -> PREFILL;
      case SERVER -> SERVER;
      case DECODE -> DECODE;
      case TAIL -> TAIL;
    };
  }

  /**
   * Returns this figure's value in a call. The decode and server phases of a slow consumer are
   * absent here, since they would blame the model for the caller's pace.
   */
  public Optional<Duration> in(CallRecord call) {
    return switch (this) {
      case CLIENT -> call.phase(Phase.CLIENT);
      case NETWORK -> call.phase(Phase.NETWORK);
      case QUEUE -> call.phase(Phase.QUEUE);
      case PREFILL -> call.phase(Phase.PREFILL);
      case SERVER -> unlessReadLate(call, Phase.SERVER);
      case DECODE -> unlessReadLate(call, Phase.DECODE);
      case TAIL -> call.phase(Phase.TAIL);
      case SLOWDOWN -> call.slowdown();
      case TTFT -> call.timeline().firstToken();
      case FIRST_ANSWER -> call.timeline().firstAnswer();
      case TENTH_TOKEN -> call.timeline().tenthToken();
      case TPOT -> call.timePerOutputToken();
      case DURATION -> Optional.of(call.duration());
    };
  }

  /**
   * Whether this figure's value in a call is estimated from the model's floor. Slowdown always is.
   * Decode is when the call was split by the floor and did not show its tokens as they were made.
   */
  public boolean isEstimateIn(CallRecord call) {
    return switch (this) {
      case SLOWDOWN -> true;
      case QUEUE, PREFILL -> call.split() == Split.ESTIMATED;
      case DECODE -> call.split() == Split.ESTIMATED && decodedUnseen(call);
      case CLIENT, NETWORK, SERVER, TAIL, TTFT, FIRST_ANSWER, TENTH_TOKEN, TPOT, DURATION -> false;
    };
  }

  private static boolean decodedUnseen(CallRecord call) {
    return call.timeline().firstToken().isEmpty()
        || call.flags().contains(Flag.BURST)
        || call.flags().contains(Flag.HIDDEN_REASONING)
        || call.flags().contains(Flag.HELD_TOKENS);
  }

  private static Optional<Duration> unlessReadLate(CallRecord call, Phase phase) {
    return call.flags().contains(Flag.SLOW_CONSUMER) ? Optional.empty() : call.phase(phase);
  }
}
