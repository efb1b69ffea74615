package io.llmlatency.internal;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Recognises an attempt that ran out of time. */
public final class Timeouts {
  private static final Set<Integer> STATUSES = Set.of(408, 504, 524);

  private Timeouts() {}

  /** Whether the status says that something on the way timed out. */
  public static boolean hasTimeoutStatus(Reply reply) {
    return reply.httpStatus().filter(STATUSES::contains).isPresent();
  }

  /** Returns the {@link Timeline#timedOutAttempt} of the retry that follows a failure. */
  public static @Nullable Duration timedOutAttemptAfter(Evidence failure) {
    Timeline timeline = failure.timeline();
    boolean gaveUpWaiting =
        failure.reply().outcome() == Outcome.TIMEOUT
            && timeline.sent().isPresent()
            && timeline.headers().isEmpty();
    return gaveUpWaiting || hasTimeoutStatus(failure.reply())
        ? Durations.excess(timeline.end(), timeline.attemptStart().orElse(Duration.ZERO))
        : timeline.timedOutAttempt().orElse(null);
  }
}
