package io.llmlatency.internal.aggregation;

import static io.llmlatency.call.TurnPart.AFTER_LAST_CALL;
import static io.llmlatency.call.TurnPart.BEFORE_FIRST_CALL;
import static io.llmlatency.call.TurnPart.BETWEEN_CALLS;
import static io.llmlatency.internal.Durations.atLeast;
import static io.llmlatency.internal.Durations.max;
import static io.llmlatency.internal.Durations.min;
import static java.util.Objects.requireNonNull;

import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Divides a turn's time. Requests are added in the order of their ends, and each takes its time
 * from those before it, since the turn waits for the last. Moments count from the turn's start. Not
 * thread-safe.
 */
public final class TurnTimeline {
  /** Older stretches are only summed, so that no later request can take their time. */
  private static final int MAX_STRETCHES = 1_024;

  private static final Duration NEVER = Duration.ofNanos(Long.MAX_VALUE);

  /** Each stretch lasts until the next. One with no request in flight is between calls here. */
  private final TreeMap<Duration, TurnPart> stretches =
      new TreeMap<>(Map.of(Duration.ZERO, BETWEEN_CALLS));

  private final Map<TurnPart, Duration> sums = new EnumMap<>(TurnPart.class);
  private Duration end = NEVER;
  private Duration firstCall = NEVER;
  private Duration lastCallEnd = Duration.ZERO;
  private @Nullable TurnCall latest;
  private Optional<Duration> firstAnswer = Optional.empty();
  private Outcome answerOutcome = Outcome.OK;
  private int calls;

  /** Sets the turn's end. What is added afterwards is cut there. */
  public void endAt(Duration moment) {
    end = moment;
  }

  public Duration lastCallEnd() {
    return lastCallEnd;
  }

  public void add(TurnPart part, Duration from, Duration to) {
    Duration start = max(from, stretches.firstKey());
    if (!atLeast(start, to)) {
      TurnPart following = requireNonNull(stretches.floorEntry(to)).getValue();
      stretches.subMap(start, to).clear();
      stretches.put(start, part);
      stretches.put(to, following);
    }
    while (stretches.size() > MAX_STRETCHES) {
      sumOldest();
    }
  }

  public void add(TurnCall call, Duration start) {
    noteAnswer(call, start);
    // A failed call asks for no tool, so the pause until the next try is a back-off.
    if (latest != null
        && latest.outcome().isFailure()
        && latest.scenario().equals(call.scenario())) {
      add(TurnPart.CLIENT, max(lastCallEnd, stretches.lastKey()), start);
    }
    latest = call;
    calls += call.isRetry() && calls > 0 ? 0 : 1;
    firstCall = min(firstCall, start);
    lastCallEnd = max(lastCallEnd, start.plus(call.duration()));
    Optional.ofNullable(sums.remove(AFTER_LAST_CALL))
        .ifPresent(time -> sums.merge(BETWEEN_CALLS, time, Duration::plus));
    Duration from = start;
    for (Map.Entry<Phase, Duration> phase : call.phases().entrySet()) {
      Duration to = from.plus(phase.getValue());
      add(TurnPart.valueOf(phase.getKey().name()), from, to);
      from = to;
    }
  }

  /** Returns the turn, which must have its end, or nothing if it made no model call. */
  public Optional<TurnRecord> finish(String id, String name, Instant startedAt, Outcome ending) {
    if (latest == null) {
      return Optional.empty();
    }
    stretches.put(max(end, stretches.firstKey()), BETWEEN_CALLS);
    while (stretches.size() > 1) {
      sumOldest();
    }
    // A turn that was cut after a whole call would have gone on, so that call was not its answer.
    boolean cutBetweenCalls =
        ending != Outcome.OK && answerOutcome == Outcome.OK && !atLeast(lastCallEnd, end);
    return Optional.of(
        new TurnRecord(
            id,
            name,
            latest.scenario(),
            latest.traceSampled() ? latest.traceId() : Optional.empty(),
            startedAt,
            end,
            min(firstCall, end),
            cutBetweenCalls ? Optional.empty() : firstAnswer,
            ending != Outcome.OK || answerOutcome == Outcome.ABANDONED ? ending : answerOutcome,
            calls,
            sums));
  }

  /** The last call is the answer, unless it goes on in the background or lost a race to another. */
  private void noteAnswer(TurnCall call, Duration start) {
    Optional<Duration> answer = call.firstAnswer().map(start::plus).filter(at -> atLeast(end, at));
    boolean awaited =
        call.outcome() == Outcome.CANCELLED
            ? atLeast(start, lastCallEnd)
            : atLeast(end, start.plus(call.duration()));
    if (answer.isPresent() || awaited) {
      firstAnswer = answer;
      answerOutcome = call.outcome();
    }
  }

  private void sumOldest() {
    Map.Entry<Duration, TurnPart> oldest = requireNonNull(stretches.pollFirstEntry());
    Duration from = oldest.getKey();
    Duration to = min(stretches.firstKey(), end);
    TurnPart part = oldest.getValue();
    if (part == BETWEEN_CALLS && !atLeast(from, firstCall)) {
      part = BEFORE_FIRST_CALL;
    } else if (part == BETWEEN_CALLS && atLeast(from, lastCallEnd)) {
      part = AFTER_LAST_CALL;
    }
    if (!atLeast(from, to)) {
      sums.merge(part, to.minus(from), Duration::plus);
    }
  }
}
