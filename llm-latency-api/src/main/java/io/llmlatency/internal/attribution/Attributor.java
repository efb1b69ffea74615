package io.llmlatency.internal.attribution;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.floor.Histories;
import io.llmlatency.internal.floor.ModelHistory;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.locks.Lock;

/** Draws the conclusions from a call's evidence, and from the calls before it. Thread-safe. */
public final class Attributor {
  /** The most that a log holds, should the wall clock be set far back. */
  private static final Duration LATEST = Duration.ofDays(365);

  private static final int TRIES_BEFORE_PARKING = 200;

  private final Histories histories;

  public Attributor(Histories histories) {
    this.histories = histories;
  }

  /**
   * Returns the finished record, and learns from the call.
   *
   * @param live whether it has just ended, and is not from a log
   */
  public CallRecord attribute(Evidence evidence, boolean live) {
    boolean alike = histories.promptsAreAlike(evidence.request());
    ModelHistory history = histories.of(evidence.request());
    // As little as possible happens under the lock, which all calls to an endpoint share.
    Attribution attribution = new Attribution(evidence, history.reasonsUnseen());
    Evidence inOrder;
    acquire(history.lock());
    try {
      if (attribution.modelReasonsUnseen() != history.reasonsUnseen()) {
        attribution = new Attribution(evidence, history.reasonsUnseen());
      }
      inOrder = live ? placed(evidence, history) : evidence;
      attribution.readAgainst(history);
    } finally {
      history.lock().unlock();
    }
    return attribution.conclude(inOrder, alike);
  }

  /** The lock is held for about a microsecond, and waking a parked thread takes far longer. */
  private static void acquire(Lock lock) {
    for (int tries = 0; tries < TRIES_BEFORE_PARKING; tries++) {
      if (lock.tryLock()) {
        return;
      }
      Thread.onSpinWait();
    }
    lock.lock();
  }

  /** Threads get here out of turn, which a replay can follow only if the call says so. */
  private static Evidence placed(Evidence call, ModelHistory history) {
    Instant startedAt = call.request().startedAt();
    long start = startedAt.getEpochSecond() * 1_000_000 + startedAt.getNano() / 1_000;
    long end = start + call.timeline().end().toNanos() / 1_000;
    long place = history.nextPlace(end);
    if (place == end) {
      return call;
    }
    Duration recorded = Durations.min(Duration.of(place - start, ChronoUnit.MICROS), LATEST);
    Timeline timeline = call.timeline().toBuilder().recorded(recorded).build();
    return new Evidence(call.request(), timeline, call.reply(), call.flags());
  }
}
