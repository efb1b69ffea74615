package io.llmlatency.timeout;

import static io.llmlatency.internal.Timeouts.hasTimeoutStatus;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a call ended, as far as timeouts are concerned. */
enum TerminationCause {
  /** It finished, so its times are all that it needed. */
  NONE,
  /** A timeout fired in this process. */
  CLIENT_TIMEOUT,
  /** The response's status says that something on the way timed out. */
  TIMEOUT_STATUS,
  /** The response broke off, which is all that a gateway can do once it has sent the headers. */
  BROKEN,
  /** The caller gave up, perhaps at its deadline. */
  CANCELLED;

  /** Tells an exception's class from the code of an error event. */
  private static final Predicate<String> CLASS_NAME =
      Pattern.compile("([a-z]\\w*\\.)+[A-Z].*").asMatchPredicate();

  /**
   * An SDK's exception or an error event has no status, so one this quick is taken for a refusal.
   */
  private static final Duration SLOWEST_REFUSAL = Duration.ofSeconds(5);

  /** Returns null for a call that does not show how long a healthy one takes. */
  static @Nullable TerminationCause of(CallRecord call) {
    return switch (call.outcome()) {
      case OK -> NONE;
      case TIMEOUT -> hasTimeoutStatus(call.reply()) ? TIMEOUT_STATUS : CLIENT_TIMEOUT;
      case TRUNCATED -> BROKEN;
      case CANCELLED -> CANCELLED;
      case ERROR ->
          hasTimeoutStatus(call.reply()) ? TIMEOUT_STATUS : brokeOff(call) ? BROKEN : null;
      case ABANDONED -> null;
    };
  }

  /** Whether an HTTP client began the call, but never got its request out. */
  static boolean wasNeverSent(Timeline timeline) {
    return timeline.attemptStart().isPresent() && timeline.sent().isEmpty() && !gotAByte(timeline);
  }

  static boolean gotAByte(Timeline timeline) {
    return timeline.headers().isPresent() || timeline.firstToken().isPresent();
  }

  /** Whether a timeout on that side ends a call in this way. */
  boolean canComeFrom(Hop.Side side) {
    return switch (this) {
      case NONE -> false;
      case CLIENT_TIMEOUT -> true; // A declared hop may really be in this process.
      case TIMEOUT_STATUS, BROKEN -> side != Hop.Side.CLIENT;
      case CANCELLED -> side == Hop.Side.CALLER;
    };
  }

  private static boolean brokeOff(CallRecord call) {
    Timeline timeline = call.timeline();
    boolean mayBeRefusal =
        timeline.firstToken().isEmpty()
            && (timeline.sent().isEmpty()
                || call.reply().errorType().filter(CLASS_NAME.negate()).isPresent())
            && !Durations.atLeast(call.duration(), SLOWEST_REFUSAL);
    return call.reply().httpStatus().orElse(200) < 300 && !wasNeverSent(timeline) && !mayBeRefusal;
  }
}
