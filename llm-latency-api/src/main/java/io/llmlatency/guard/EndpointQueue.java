package io.llmlatency.guard;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallInFlight;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Outcome;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait at one endpoint. Checking the queue and entering it are one step under one
 * lock, so that a burst cannot slip through between the two. Nothing under the lock blocks.
 */
final class EndpointQueue {
  private static final int MAX_MODELS = 64;

  /** A longer queue is scanned less often, so that an admission's mean cost has a bound. */
  private static final int CALLS_SCANNED_PER_ADMISSION = 32;

  private static final long MAX_STATE_AGE_NANOS = Duration.ofMillis(100).toNanos();

  private final String name;
  private final Thresholds thresholds;
  private final ListenerContext context;
  private final CircuitBreaker breaker;
  private final Set<QueueEntry> unanswered = new LinkedHashSet<>();
  private final BoundedMap<String, ModelState> models =
      new BoundedMap<>(MAX_MODELS, ModelState::isIdle);
  private final ServiceTime service = new ServiceTime();
  private final LateCalls lateCalls = new LateCalls();
  private long entered;
  private QueueState state = QueueState.EMPTY;
  private long scannedAt;
  private long admissionsSinceScan;

  /** A decision, with the call's entry if it was admitted, or else the queue's state. */
  record Admission(GuardDecision decision, @Nullable QueueEntry entry, @Nullable Queued queued) {}

  EndpointQueue(String name, Thresholds thresholds, ListenerContext context) {
    this.name = name;
    this.thresholds = thresholds;
    this.context = context;
    this.breaker = new CircuitBreaker(thresholds);
  }

  static String nameFor(CallRequest request) {
    return request.endpoint().orElseGet(() -> "model " + request.model().orElse(""));
  }

  synchronized Admission admit(CallRequest request) {
    long now = context.nanoTime();
    boolean wouldTrip = breaker.tripReason() == null && thresholds.exceededBy(state) != null;
    if (++admissionsSinceScan * CALLS_SCANNED_PER_ADMISSION >= unanswered.size()
        || now - scannedAt >= MAX_STATE_AGE_NANOS
        || wouldTrip) {
      state = scan(now);
      scannedAt = now;
      admissionsSinceScan = 0;
    }
    GuardDecision decision = breaker.decide(state, now);
    if (decision == GuardDecision.DIVERTED) {
      return new Admission(decision, null, describe(now));
    }
    QueueEntry entry = enter(request);
    entry.probing = decision == GuardDecision.PROBE;
    return new Admission(decision, entry, null);
  }

  /** Enters a call without checking the thresholds. */
  synchronized QueueEntry enter(CallRequest request) {
    long now = context.nanoTime();
    ModelState model =
        Objects.requireNonNullElseGet(
            models.getOrCreate(request.model().orElse(""), name -> new ModelState()),
            ModelState::new);
    model.called(now);
    QueueEntry entry = new QueueEntry(++entered, now, request, model);
    unanswered.add(entry);
    if (entry.showsFirstToken(context)) {
      state = state.withOneMoreWaiting();
    }
    return entry;
  }

  synchronized void bind(QueueEntry entry, CallInFlight call) {
    entry.call = call;
    call.whenEnded(
        record -> record.ifPresentOrElse(ended -> finish(entry, ended), () -> release(entry)));
  }

  /** Removes an entry whose call has ended or never started. */
  synchronized void release(QueueEntry entry) {
    unanswered.remove(entry);
    if (entry.probing) {
      entry.probing = false;
      breaker.probeWithdrawn(context.nanoTime());
    }
  }

  synchronized boolean isIdle() {
    return unanswered.isEmpty() && service.serving() == 0;
  }

  private QueueState scan(long now) {
    for (QueueEntry entry : List.copyOf(unanswered)) {
      if (entry.hasOutput()) {
        answered(entry);
        judgeByWait(entry);
      }
    }
    int waiting = 0;
    int late = 0;
    int overdue = 0;
    long longest = lateCalls.latestQueueNanos(now);
    for (QueueEntry entry : unanswered) {
      if (!entry.isWaiting()) {
        continue;
      }

      boolean showsFirstToken = entry.showsFirstToken(context);
      waiting += showsFirstToken ? 1 : 0;
      Optional<Long> known = showsFirstToken ? entry.floorNanos(context) : Optional.empty();
      Optional<Long> allowed =
          known.or(() -> entry.model.longestUnqueuedWait(entry.request().scenario()));
      if (allowed.isPresent() && !lateCalls.isOvertaken(entry.number)) {
        long queue = entry.model.whileLoaded(entry.waitedNanos(), now) - allowed.get();
        longest = Math.max(longest, queue);
        if (thresholds.isLongWait(queue)) {
          late += known.isPresent() ? 1 : 0;
          overdue += known.isPresent() ? 0 : 1;
        }
      }
    }
    return new QueueState(waiting, late, lateCalls.count(now), overdue, longest);
  }

  private void answered(QueueEntry entry) {
    unanswered.remove(entry);
    entry.answered = true;
    entry.model.answered(entry.since + entry.waitedNanos());
    service.started();
  }

  /**
   * If the unqueued wait is unknown, a long wait may be the call's own work. It is judged later, by
   * its record.
   */
  private void judgeByWait(QueueEntry entry) {
    long at = entry.since + entry.waitedNanos();
    Optional<Long> unqueued = entry.unqueuedWaitNanos(context);
    long queue = entry.model.whileLoaded(entry.waitedNanos(), at) - unqueued.orElse(0L);
    if (unqueued.isPresent() || thresholds.isShortWait(queue)) {
      judge(entry, queue, at);
    }
  }

  private void judge(QueueEntry entry, long queueNanos, long at) {
    if (thresholds.isShortWait(queueNanos) && !lateCalls.isOvertaken(entry.number)) {
      breaker.gotThrough();
    }
    if (thresholds.isLongWait(queueNanos)) {
      lateCalls.late(entry.number, queueNanos, at);
    } else {
      lateCalls.onTime(entry.number);
    }
    if (entry.probing) {
      entry.probing = false;
      if (thresholds.isShortWait(queueNanos)) {
        breaker.reset();
        unanswered.removeIf(stuck -> stuck.number < entry.number);
      } else {
        breaker.probeFailed(at);
      }
    }
  }

  private synchronized void finish(QueueEntry entry, CallRecord record) {
    long now = context.nanoTime();
    boolean ok = record.outcome() == Outcome.OK;
    if (!entry.answered && (ok || record.timeline().firstToken().isPresent())) {
      answered(entry);
    }
    if (entry.answered) {
      entry.model.finished(now);
      service.finished(record);
      judgeByRecord(entry, record, now);
    } else if (entry.probing && record.outcome().isFailure()) {
      entry.probing = false;
      breaker.probeFailed(now);
    }
    release(entry);
  }

  private void judgeByRecord(QueueEntry entry, CallRecord record, long now) {
    if (record.outcome() == Outcome.OK && entry.askedToStream()) {
      entry.model.learnFrom(record);
    }

    PastQueue queue = PastQueue.of(record, entry.showsFirstToken(context));
    if (record.outcome() == Outcome.OK && entry.unqueuedWaitNanos(context).isEmpty()) {
      entry.model.waitedUnqueued(record.request().scenario(), entry.waitedNanos() - queue.nanos());
    }
    judge(entry, entry.model.whileLoaded(queue.nanos(), now - queue.nanosSince()), now);
  }

  private Queued describe(long now) {
    long ahead = Math.max(service.nanosToServe(state.waiting()), breaker.nanosUntilNextTry(now));
    Duration expected = Durations.ofNanos(Math.max(state.longestQueueNanos(), ahead));
    return new Queued(name, requireNonNull(breaker.tripReason()), state.waiting(), expected);
  }
}
