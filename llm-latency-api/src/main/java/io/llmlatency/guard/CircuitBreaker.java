package io.llmlatency.guard;

import io.llmlatency.call.GuardDecision;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides when calls are diverted from the primary, and when they return to it. Not thread-safe.
 *
 * <p>If the queue's length tripped it, the guard can see the queue drain. If waiting time did, the
 * load may be other clients', so one call probes the primary before the rest follow.
 */
final class CircuitBreaker {
  /** Neither calls that hang nor an old decision may keep the breaker tripped forever. */
  private static final long MAX_TRIPPED_NANOS = Duration.ofSeconds(30).toNanos();

  private final Thresholds thresholds;
  private Queued.@Nullable Reason tripReason;
  private long since;
  private long lastAsked;
  private boolean needsProbe;
  private boolean probing;

  CircuitBreaker(Thresholds thresholds) {
    this.thresholds = thresholds;
  }

  /** Returns {@code DIVERTED} for a call that is kept away. */
  GuardDecision decide(QueueState state, long now) {
    if (tripReason != null && canReset(state, now)) {
      reset();
    }
    lastAsked = now;
    if (tripReason == null) {
      tripReason = thresholds.exceededBy(state);
      needsProbe = tripReason == Queued.Reason.TIME;
      since = now;
      return tripReason == null ? GuardDecision.ADMITTED : GuardDecision.DIVERTED;
    }
    if ((!probing && hasRecovered(state, now)) || now - since >= maxTrippedNanos()) {
      probing = true;
      since = now;
      return GuardDecision.PROBE;
    }
    return GuardDecision.DIVERTED;
  }

  void reset() {
    tripReason = null;
    probing = false;
  }

  /** The latest call to be answered was on time, so no probe is needed. */
  void gotThrough() {
    needsProbe = false;
  }

  /** The probe waited too long or failed, so the hold begins again. */
  void probeFailed(long now) {
    needsProbe = tripReason == Queued.Reason.TIME;
    probing = false;
    since = now;
  }

  /** The probe was given up and showed nothing, so the next call may be one. */
  void probeWithdrawn(long now) {
    probing = false;
    since = now - thresholds.holdNanos();
  }

  Queued.@Nullable Reason tripReason() {
    return tripReason;
  }

  long nanosUntilNextTry(long now) {
    long left = thresholds.holdNanos() - (now - since);
    return left > 0 ? left : thresholds.holdNanos();
  }

  private boolean canReset(QueueState state, long now) {
    boolean stale = state.waiting() == 0 && now - lastAsked >= maxTrippedNanos();
    return stale || (!needsProbe && hasRecovered(state, now));
  }

  private boolean hasRecovered(QueueState state, long now) {
    return now - since >= thresholds.holdNanos() && thresholds.allowRecovery(state);
  }

  private long maxTrippedNanos() {
    return Math.max(MAX_TRIPPED_NANOS, thresholds.holdNanos());
  }
}
