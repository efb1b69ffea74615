package io.llmlatency.guard;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.floor.Forecast;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.recording.CallInFlight;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait at one endpoint. Looking at them and taking a place are one step under one
 * lock, so that a burst cannot slip through between the two. Nothing under the lock blocks.
 */
final class EndpointQueue {
  private static final int MAX_MODELS = 64;

  /** A queue that a finished call left longer ago than this says nothing of the present. */
  private static final long RECENT_NANOS = Duration.ofSeconds(10).toNanos();

  private final String name;
  private final Thresholds thresholds;
  private final Function<CallRequest, Forecast> forecasts;
  private final LongSupplier ticker;
  private final Gate gate;
  private final Set<Place> waiting = new LinkedHashSet<>();
  private final Map<String, ModelState> models = new HashMap<>();
  private final ServiceTime service = new ServiceTime();
  private final LateFinishers lateFinishers;
  private long places;
  private long latestAnswered;
  private @Nullable Place probe;

  /** A decision, with the place that the call got or the state that kept it away. */
  record Verdict(GuardDecision decision, @Nullable Place place, @Nullable Queued queued) {}

  EndpointQueue(
      String name,
      Thresholds thresholds,
      Function<CallRequest, Forecast> forecasts,
      LongSupplier ticker) {
    this.name = name;
    this.thresholds = thresholds;
    this.forecasts = forecasts;
    this.ticker = ticker;
    this.gate = new Gate(thresholds);
    this.lateFinishers = new LateFinishers(thresholds.maxQueueNanos(), RECENT_NANOS);
  }

  static String nameFor(CallRequest request) {
    return request.endpoint().orElseGet(() -> "model " + request.model().orElse(""));
  }

  synchronized Verdict admit(CallRequest request) {
    long now = ticker.getAsLong();
    Pressure pressure = survey(now);
    GuardDecision decision = gate.decide(pressure, now);
    if (decision == GuardDecision.DIVERTED) {
      return new Verdict(decision, null, describe(pressure, now));
    }
    Place place = enter(request);
    probe = decision == GuardDecision.PROBE ? place : null;
    return new Verdict(decision, place, null);
  }

  /** Gives a call a place, with no question asked. */
  synchronized Place enter(CallRequest request) {
    long now = ticker.getAsLong();
    if (models.size() >= MAX_MODELS) {
      models.clear();
    }
    ModelState model = models.computeIfAbsent(request.model().orElse(""), key -> new ModelState());
    model.called(now);
    Place place = new Place(++places, now, request, model);
    waiting.add(place);
    return place;
  }

  synchronized void occupy(Place place, CallInFlight call) {
    place.call = call;
    call.whenRecorded(record -> finish(place, record));
  }

  /** Frees a place whose call never started. */
  synchronized void release(Place place) {
    waiting.remove(place);
    if (place == probe) {
      probe = null;
      gate.probeWithdrawn(ticker.getAsLong());
    }
  }

  synchronized boolean isIdle() {
    return waiting.isEmpty() && service.serving() == 0;
  }

  private Pressure survey(long now) {
    for (Place place : List.copyOf(waiting)) {
      if (place.stage() == CallInFlight.Stage.ANSWERED) {
        answered(place, queueNanos(place).orElse(0L));
      }
    }
    int count = 0;
    long longest = 0;
    long second = 0;
    for (Place place : waiting) {
      if (place.stage() == CallInFlight.Stage.WAITING && isTelling(place)) {
        count++;
        // A call that a later one has overtaken is stuck on its own, not in a queue.
        long queue = place.number < latestAnswered ? 0 : queueNanos(place).orElse(0L);
        queue = place.model.whileLoaded(queue, now);
        second = Math.max(second, Math.min(longest, queue));
        longest = Math.max(longest, queue);
      }
    }
    return new Pressure(count, longest, second, lateFinishers.count(now));
  }

  /** Whether a call's lack of a first token says anything about a queue. */
  private boolean isTelling(Place place) {
    CallRequest request = place.request();
    return request.streamed()
        && !place.model.isBuffered()
        && !forecasts.apply(request).mayReasonUnseen();
  }

  private Optional<Long> queueNanos(Place place) {
    return forecasts
        .apply(place.request())
        .floor()
        .filter(floor -> isTelling(place))
        .map(floor -> Math.max(0, place.waitedNanos() - floor.toNanos()));
  }

  private void answered(Place place, long queueNanos) {
    long at = place.since + place.waitedNanos();
    waiting.remove(place);
    place.answered = true;
    place.model.answered(at);
    service.started();
    latestAnswered = Math.max(latestAnswered, place.number);
    if (place == probe) {
      probe = null;
      if (thresholds.isPrompt(place.model.whileLoaded(queueNanos, at))) {
        gate.open();
        lateFinishers.forgetBefore(place.number);
        waiting.removeIf(stuck -> stuck.number < place.number);
      } else {
        gate.probeFailed(at);
      }
    }
  }

  private synchronized void finish(Place place, CallRecord record) {
    long now = ticker.getAsLong();
    Optional<Long> queue =
        record.looksLikeSlowServer()
            ? Optional.empty()
            : record.phase(Phase.QUEUE).map(Duration::toNanos);
    boolean ok = record.outcome() == Outcome.OK;
    if (!place.answered && (ok || record.timeline().firstToken().isPresent())) {
      answered(place, queue.orElse(0L));
    }
    if (place == probe && record.outcome().isFailure()) {
      probe = null;
      gate.probeFailed(now);
    }
    release(place);
    if (place.answered) {
      place.model.finished(now);
      service.finished(record);
    }
    if (ok && place.askedToStream()) {
      place.model.learnFrom(record);
    }
    if (queue.isPresent()) {
      long leftQueue = now - timeAfterQueue(record).toNanos();
      lateFinishers.add(place.number, place.model.whileLoaded(queue.get(), leftQueue), leftQueue);
    }
  }

  private static Duration timeAfterQueue(CallRecord record) {
    return Stream.of(Phase.PREFILL, Phase.SERVER, Phase.DECODE, Phase.TAIL)
        .flatMap(phase -> record.phase(phase).stream())
        .reduce(Duration.ZERO, Duration::plus);
  }

  private Queued describe(Pressure pressure, long now) {
    long seen = Math.max(pressure.longestNanos(), lateFinishers.latestQueueNanos(now));
    long ahead = Math.max(service.nanosToServe(pressure.waiting()), gate.nanosUntilNextTry(now));
    Duration expected = Durations.ofNanos(Math.max(seen, ahead));
    return new Queued(name, requireNonNull(gate.shutFor()), pressure.waiting(), expected);
  }
}
