package io.llmlatency.guard;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Outcome;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.CallInFlight;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait at one endpoint. Checking the queue and entering it are one step under one
 * lock, so that a burst cannot slip through between the two. Nothing under the lock blocks.
 *
 * <p>Models at one address may share a queue or, behind a gateway, have one each. So they share the
 * count of waiting calls, but waiting times speak only for their own model.
 */
final class EndpointQueue {
  private static final int MAX_MODELS = 64;

  /** A longer queue is scanned less often, so that an admission's mean cost has a bound. */
  private static final int CALLS_SCANNED_PER_ADMISSION = 32;

  private static final long MAX_STATE_AGE_NANOS = Duration.ofMillis(100).toNanos();

  private final String name;
  private final Thresholds thresholds;
  private final ListenerContext context;

  private final Set<QueueEntry> unanswered = new LinkedHashSet<>();
  private final BoundedMap<String, ModelState> models =
      new BoundedMap<>(MAX_MODELS, ModelState::isIdle);
  private final ServiceTime service = new ServiceTime();

  private long entered;
  private int waiting;
  private long scannedAt;
  private long admissionsSinceScan;

  /** A decision, with the call's entry if it was admitted, or else the queue's state. */
  record Admission(GuardDecision decision, @Nullable QueueEntry entry, @Nullable Queued queued) {}

  EndpointQueue(String name, Thresholds thresholds, ListenerContext context) {
    this.name = name;
    this.thresholds = thresholds;
    this.context = context;
  }

  static String nameFor(CallRequest request) {
    return request.endpoint().orElseGet(() -> "model " + request.model().orElse(""));
  }

  synchronized Admission admit(CallRequest request) {
    long now = context.nanoTime();
    ModelState model = modelOf(request);
    boolean wouldTrip =
        model.breaker.tripReason() == null && thresholds.exceededBy(state(model, now)) != null;
    if (++admissionsSinceScan * CALLS_SCANNED_PER_ADMISSION >= unanswered.size()
        || now - scannedAt >= MAX_STATE_AGE_NANOS
        || wouldTrip) {
      scan(now);
    }
    GuardDecision decision = model.breaker.decide(state(model, now), now);
    if (decision == GuardDecision.DIVERTED) {
      return new Admission(decision, null, describe(model, now));
    }
    QueueEntry entry = enter(request, model, now);
    entry.probing = decision == GuardDecision.PROBE;
    return new Admission(decision, entry, null);
  }

  /** Enters a call without checking the thresholds. */
  synchronized QueueEntry enter(CallRequest request) {
    return enter(request, modelOf(request), context.nanoTime());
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
      entry.model.breaker.probeWithdrawn(context.nanoTime());
    }
  }

  synchronized boolean isIdle() {
    return unanswered.isEmpty() && service.serving() == 0;
  }

  private ModelState modelOf(CallRequest request) {
    ModelState model =
        models.getOrCreate(request.model().orElse(""), name -> new ModelState(thresholds));
    return model != null ? model : new ModelState(thresholds);
  }

  private QueueEntry enter(CallRequest request, ModelState model, long now) {
    model.called(now);
    QueueEntry entry = new QueueEntry(++entered, now, request, model);
    unanswered.add(entry);
    waiting += entry.showsFirstToken(context) ? 1 : 0;
    return entry;
  }

  private QueueState state(ModelState model, long now) {
    return model.lateCalls.state(waiting, now);
  }

  private void scan(long now) {
    scannedAt = now;
    admissionsSinceScan = 0;
    for (QueueEntry entry : List.copyOf(unanswered)) {
      if (entry.hasOutput()) {
        answered(entry);
        judgeByWait(entry);
      }
    }
    waiting = 0;
    models.asMap().values().forEach(model -> model.lateCalls.forgetUnanswered());
    for (QueueEntry entry : unanswered) {
      if (entry.isWaiting()) {
        count(entry, now);
      }
    }
  }

  private void count(QueueEntry entry, long now) {
    boolean showsFirstToken = entry.showsFirstToken(context);
    waiting += showsFirstToken ? 1 : 0;
    Optional<Long> known = showsFirstToken ? entry.floorNanos(context) : Optional.empty();
    known
        .or(() -> entry.model.longestUnqueuedWait(entry.request().scenario()))
        .map(allowed -> entry.queuedNanos(allowed, now))
        .ifPresent(
            queue -> entry.model.lateCalls.unanswered(entry.number, queue, known.isPresent()));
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
    long queue = entry.queuedNanos(unqueued.orElse(0L), at);
    if (unqueued.isPresent() || thresholds.isShortWait(queue)) {
      judge(entry, queue, at);
    }
  }

  /** A call that gave up may have been late, but it never shows that the queue is short. */
  private void judgeTimeout(QueueEntry entry, long now) {
    entry
        .unqueuedWaitNanos(context)
        .map(unqueued -> entry.queuedNanos(unqueued, now))
        .filter(thresholds::isLongWait)
        .ifPresent(queue -> entry.model.lateCalls.late(entry.number, queue, now));
  }

  private void judge(QueueEntry entry, long queueNanos, long at) {
    CircuitBreaker breaker = entry.model.breaker;
    LateCalls lateCalls = entry.model.lateCalls;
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
      entry.model.breaker.probeFailed(now);
    } else if (record.outcome() == Outcome.TIMEOUT) {
      judgeTimeout(entry, now);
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

  private Queued describe(ModelState model, long now) {
    long ahead = Math.max(service.nanosToServe(waiting), model.breaker.nanosUntilNextTry(now));
    Duration expected = Durations.ofNanos(Math.max(state(model, now).longestQueueNanos(), ahead));
    return new Queued(name, requireNonNull(model.breaker.tripReason()), waiting, expected);
  }
}
