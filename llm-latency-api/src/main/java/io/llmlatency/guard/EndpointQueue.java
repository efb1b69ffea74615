package io.llmlatency.guard;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallInFlight;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait at one endpoint. Checking the queue and entering it are one step under one
 * lock, so that a burst cannot slip through between the two. Nothing under the lock blocks.
 */
final class EndpointQueue {
  private static final int MAX_MODELS = 64;

  /** A queue that a finished call left longer ago than this says nothing of the present. */
  private static final long RECENT_NANOS = Duration.ofSeconds(10).toNanos();

  private final String name;
  private final Thresholds thresholds;
  private final ListenerContext context;
  private final CircuitBreaker breaker;
  private final Set<QueueEntry> waiting = new LinkedHashSet<>();
  private final BoundedMap<String, ModelState> models =
      new BoundedMap<>(MAX_MODELS, ModelState::isIdle);
  private final ServiceTime service = new ServiceTime();
  private final LateFinishers lateFinishers;
  private long entered;
  private long latestAnswered;
  private @Nullable QueueEntry probe;

  /** A decision, with the call's entry if it was admitted, or else the queue's state. */
  record Admission(GuardDecision decision, @Nullable QueueEntry entry, @Nullable Queued queued) {}

  EndpointQueue(String name, Thresholds thresholds, ListenerContext context) {
    this.name = name;
    this.thresholds = thresholds;
    this.context = context;
    this.breaker = new CircuitBreaker(thresholds);
    this.lateFinishers = new LateFinishers(thresholds.maxQueueNanos(), RECENT_NANOS);
  }

  static String nameFor(CallRequest request) {
    return request.endpoint().orElseGet(() -> "model " + request.model().orElse(""));
  }

  synchronized Admission admit(CallRequest request) {
    long now = context.nanoTime();
    QueueState state = measure(now);
    GuardDecision decision = breaker.decide(state, now);
    if (decision == GuardDecision.DIVERTED) {
      return new Admission(decision, null, describe(state, now));
    }
    QueueEntry entry = enter(request);
    probe = decision == GuardDecision.PROBE ? entry : null;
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
    waiting.add(entry);
    return entry;
  }

  synchronized void bind(QueueEntry entry, CallInFlight call) {
    entry.call = call;
    call.whenRecorded(record -> finish(entry, record));
    call.whenDiscarded(() -> release(entry));
  }

  /** Removes an entry whose call has ended or never started. */
  synchronized void release(QueueEntry entry) {
    waiting.remove(entry);
    if (entry == probe) {
      probe = null;
      breaker.probeWithdrawn(context.nanoTime());
    }
  }

  synchronized boolean isIdle() {
    return waiting.isEmpty() && service.serving() == 0;
  }

  private QueueState measure(long now) {
    for (QueueEntry entry : List.copyOf(waiting)) {
      if (entry.stage() == CallInFlight.Stage.ANSWERED) {
        answered(entry, queueNanos(entry).orElse(0L));
      }
    }
    int count = 0;
    long longest = 0;
    long second = 0;
    for (QueueEntry entry : waiting) {
      if (entry.stage() == CallInFlight.Stage.WAITING && canShowQueueing(entry)) {
        count++;
        // A call that a later one has overtaken is stuck on its own, not in a queue.
        long queue = entry.number < latestAnswered ? 0 : queueNanos(entry).orElse(0L);
        queue = entry.model.whileLoaded(queue, now);
        second = Math.max(second, Math.min(longest, queue));
        longest = Math.max(longest, queue);
      }
    }
    return new QueueState(count, longest, second, lateFinishers.count(now));
  }

  /** Whether a call's lack of a first token says anything about a queue. */
  private boolean canShowQueueing(QueueEntry entry) {
    CallRequest request = entry.request();
    return request.streamed()
        && !entry.model.isBuffered()
        && !context.forecast(request).mayReasonUnseen();
  }

  private Optional<Long> queueNanos(QueueEntry entry) {
    return context
        .forecast(entry.request())
        .floor()
        .filter(floor -> canShowQueueing(entry))
        .map(floor -> Math.max(0, entry.waitedNanos() - floor.toNanos()));
  }

  private void answered(QueueEntry entry, long queueNanos) {
    long at = entry.since + entry.waitedNanos();
    waiting.remove(entry);
    entry.answered = true;
    entry.model.answered(at);
    service.started();
    latestAnswered = Math.max(latestAnswered, entry.number);
    if (entry == probe) {
      probe = null;
      if (thresholds.isShortWait(entry.model.whileLoaded(queueNanos, at))) {
        breaker.reset();
        lateFinishers.forgetBefore(entry.number);
        waiting.removeIf(stuck -> stuck.number < entry.number);
      } else {
        breaker.probeFailed(at);
      }
    }
  }

  private synchronized void finish(QueueEntry entry, CallRecord record) {
    long now = context.nanoTime();
    Optional<Long> queue =
        record.looksLikeSlowServer()
            ? Optional.empty()
            : record.phase(Phase.QUEUE).map(Duration::toNanos);
    boolean ok = record.outcome() == Outcome.OK;
    if (!entry.answered && (ok || record.timeline().firstToken().isPresent())) {
      answered(entry, queue.orElse(0L));
    }
    if (entry == probe && record.outcome().isFailure()) {
      probe = null;
      breaker.probeFailed(now);
    }
    release(entry);
    if (entry.answered) {
      entry.model.finished(now);
      service.finished(record);
    }
    if (ok && entry.askedToStream()) {
      entry.model.learnFrom(record);
    }
    if (queue.isPresent()) {
      long leftQueue = now - timeAfterQueue(record).toNanos();
      lateFinishers.add(entry.number, entry.model.whileLoaded(queue.get(), leftQueue), leftQueue);
    }
  }

  private static Duration timeAfterQueue(CallRecord record) {
    return Stream.of(Phase.PREFILL, Phase.SERVER, Phase.DECODE, Phase.TAIL)
        .flatMap(phase -> record.phase(phase).stream())
        .reduce(Duration.ZERO, Duration::plus);
  }

  private Queued describe(QueueState state, long now) {
    long seen = Math.max(state.longestNanos(), lateFinishers.latestQueueNanos(now));
    long ahead = Math.max(service.nanosToServe(state.waiting()), breaker.nanosUntilNextTry(now));
    Duration expected = Durations.ofNanos(Math.max(seen, ahead));
    return new Queued(name, requireNonNull(breaker.tripReason()), state.waiting(), expected);
  }
}
