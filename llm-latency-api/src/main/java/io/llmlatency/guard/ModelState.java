package io.llmlatency.guard;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Reply;
import io.llmlatency.internal.BoundedMap;
import java.time.Duration;
import java.util.Optional;

/**
 * What is known of one model, so that its loading, a buffering proxy or a long prompt is not
 * mistaken for a queue. Not thread-safe.
 */
final class ModelState {
  /** After this long without a call, a server may have unloaded the model. */
  private static final long QUIET_NANOS = Duration.ofMinutes(1).toNanos();

  private static final long LOAD_ALLOWANCE_NANOS = Duration.ofSeconds(30).toNanos();

  /** A shorter answer may arrive in one piece by chance. */
  private static final long MIN_TOKENS_FOR_BURST = 16;

  private static final int MAX_SCENARIOS = 32;

  final CircuitBreaker breaker;
  final LateCalls lateCalls;
  private final BoundedMap<String, LongestWait> longestWaits = new BoundedMap<>(MAX_SCENARIOS);
  private int serving;
  private boolean seen;
  private long lastActive;
  private boolean mayBeLoading;
  private long readyAt;
  private boolean buffered;

  ModelState(Thresholds thresholds) {
    this.breaker = new CircuitBreaker(thresholds);
    this.lateCalls = new LateCalls(thresholds);
  }

  boolean isIdle() {
    return serving == 0;
  }

  void called(long now) {
    if (!seen || (serving == 0 && now - lastActive >= QUIET_NANOS)) {
      mayBeLoading = true;
      readyAt = now + LOAD_ALLOWANCE_NANOS;
    }
    seen = true;
    lastActive = now;
  }

  void answered(long at) {
    serving++;
    if (mayBeLoading && at - readyAt < 0) {
      readyAt = at;
    }
    mayBeLoading = false;
  }

  void finished(long now) {
    serving--;
    lastActive = now;
  }

  /** Returns the part of a wait up to {@code until} in which the model cannot have been loading. */
  long whileLoaded(long waitNanos, long until) {
    return Math.max(0, Math.min(waitNanos, until - readyAt));
  }

  /** Whether the latest answer came all at once, so that a first token marks no queue's end. */
  boolean isBuffered() {
    return buffered;
  }

  /** Takes the wait, without its queue, of a call whose work could not be told in advance. */
  void waitedUnqueued(String scenario, long nanos) {
    LongestWait longest = longestWaits.getOrCreate(scenario, name -> new LongestWait());
    if (longest != null) {
      longest.add(nanos);
    }
  }

  /** Returns the longest of the scenario's recent {@link #waitedUnqueued} times. */
  Optional<Long> longestUnqueuedWait(String scenario) {
    return Optional.ofNullable(longestWaits.asMap().get(scenario)).flatMap(LongestWait::nanos);
  }

  /** Takes a successful call that asked for a stream. */
  void learnFrom(CallRecord call) {
    Reply reply = call.reply();
    if (!call.request().streamed()) {
      buffered = true;
    } else if (reply.usage().outputTokens().or(reply::outputChunks).orElse(0L)
        >= MIN_TOKENS_FOR_BURST) {
      buffered = call.flags().contains(Flag.BURST);
    }
  }
}
