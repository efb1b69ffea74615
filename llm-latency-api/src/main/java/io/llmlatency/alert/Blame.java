package io.llmlatency.alert;

import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The phase and the cause of a signal's rise, judged by the calls that were slow in it. */
record Blame(Signal signal, Rise rise, List<CallSample> slowCalls) {
  /**
   * Waits in a queue have an interquartile range above this share of their median. A fixed network
   * delay does not.
   */
  private static final double UNIFORM_SHARE = 0.25;

  private static final double UNIFORM_MILLIS = 100;

  Cause cause() {
    return switch (signal) {
      case RATE_LIMITED -> Cause.RATE_LIMITING;
      case FAILED -> Cause.FAILURES;
      case PROMPT_LENGTH -> Cause.LONGER_PROMPTS;
      case ANSWER_LENGTH -> Cause.LONGER_ANSWERS;
      default ->
          switch (phase()) {
            case CLIENT -> mostly(call -> call.retried) ? Cause.RETRIES : Cause.CLIENT;
            case NETWORK -> Cause.NETWORK;
            case QUEUE -> mayBeNetwork() ? Cause.QUEUE_OR_NETWORK : Cause.QUEUE;
            case PREFILL -> Cause.PREFILL;
            case SERVER -> Cause.SERVER;
            case DECODE -> isSlowdown() ? Cause.SLOWDOWN : Cause.DECODE;
            case TAIL -> Cause.TAIL;
          };
    };
  }

  /** The phase in which the rise shows. */
  Phase phase() {
    return switch (signal) {
      case CLIENT, RATE_LIMITED, FAILED -> Phase.CLIENT;
      case NETWORK -> Phase.NETWORK;
      case TAIL -> Phase.TAIL;
      case DECODE, ANSWER_LENGTH -> Phase.DECODE;
      case REPORTED_QUEUE -> Phase.QUEUE;
      case REPORTED_PREFILL, PROMPT_LENGTH -> Phase.PREFILL;
      case WAIT -> serverOrQueueOr(Phase.PREFILL);
      case WHOLE -> serverOrQueueOr(Phase.DECODE);
    };
  }

  boolean isEstimated() {
    return switch (signal) {
      case REPORTED_QUEUE -> !mostly(call -> call.reportsQueue);
      case WAIT, WHOLE -> phase() != Phase.SERVER;
      default -> false;
    };
  }

  /** Returns what the user is told. Failures are left to objectives, and only explain a change. */
  Optional<TrendEvent> event(Traffic traffic, Instant time) {
    return switch (signal) {
      case RATE_LIMITED, FAILED -> Optional.empty();
      case PROMPT_LENGTH, ANSWER_LENGTH -> Optional.of(workloadChange(traffic, time));
      default -> Optional.of(alert(traffic, time));
    };
  }

  boolean mostly(Predicate<CallSample> test) {
    return 2 * slowCalls.stream().filter(test).count() > slowCalls.size();
  }

  private Alert alert(Traffic traffic, Instant time) {
    Optional<Duration> slowdown =
        phase() == Phase.DECODE && mostly(call -> !Float.isNaN(call.slowdown))
            ? Optional.of(Durations.ofMillis(CallSample.median(slowCalls, call -> call.slowdown)))
            : Optional.empty();
    return new Alert(
        traffic,
        phase(),
        cause(),
        isEstimated(),
        measured(),
        rise.statistic(),
        Durations.ofMillis(rise.from()),
        Durations.ofMillis(rise.to()),
        slowdown,
        time,
        Optional.empty());
  }

  private WorkloadChange workloadChange(Traffic traffic, Instant time) {
    return new WorkloadChange(
        traffic,
        cause(),
        rise.statistic(),
        Math.round(rise.from()),
        Math.round(rise.to()),
        time,
        Optional.empty());
  }

  private List<Phase> measured() {
    if ((signal != Signal.WAIT && signal != Signal.WHOLE)
        || mostly(call -> call.split == Split.UNKNOWN)) {
      return List.of(phase());
    }
    return Stream.of(Phase.QUEUE, Phase.PREFILL, Phase.SERVER, Phase.DECODE)
        .filter(
            part ->
                switch (part) {
                  case SERVER ->
                      phase() == Phase.SERVER
                          || mostly(call -> call.split == Split.ESTIMATED && call.millis(part) > 0);
                  case DECODE -> signal == Signal.WHOLE;
                  default -> true;
                })
        .toList();
  }

  /** The unsplit time or the queue, if one of them holds half of the rise. */
  private Phase serverOrQueueOr(Phase other) {
    // In an estimate, the unsplit time is a part of the floor, and so was there before the rise.
    if (mostly(call -> call.split == Split.UNKNOWN)
        || (holdsHalfOfRise(Phase.SERVER) && !mostly(call -> call.split == Split.ESTIMATED))) {
      return Phase.SERVER;
    }
    return holdsHalfOfRise(Phase.QUEUE) ? Phase.QUEUE : other;
  }

  private boolean holdsHalfOfRise(Phase phase) {
    return mostly(call -> call.millis(phase) >= signal.value(call) * risenShare() / 2);
  }

  private boolean isSlowdown() {
    return mostly(
        call ->
            call.slowdown
                >= (call.millis(Phase.PREFILL) + call.millis(Phase.DECODE)) * risenShare() / 2);
  }

  /** The share of a slow call's time that is new. */
  private double risenShare() {
    return 1 - rise.from() / rise.to();
  }

  /**
   * A queue that the server does not report also holds any network time that was not measured. A
   * handshake may be old and reaches only the nearest hop, so it does not rule the network out when
   * every call is late by the same amount.
   */
  private boolean mayBeNetwork() {
    if (mostly(call -> call.reportsQueue || (call.hasRoundTrip && !call.hasHandshake))) {
      return false;
    }
    boolean uniform =
        queue(0.75) - queue(0.25) <= Math.min(UNIFORM_SHARE * queue(0.5), UNIFORM_MILLIS);
    return mostly(call -> !call.hasRoundTrip) || (rise.statistic() == Statistic.P50 && uniform);
  }

  private double queue(double quantile) {
    return CallSample.quantile(slowCalls, call -> call.millis(Phase.QUEUE), quantile);
  }
}
