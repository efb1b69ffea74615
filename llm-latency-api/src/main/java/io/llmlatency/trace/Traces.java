package io.llmlatency.trace;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.RuleContext;
import io.llmlatency.internal.aggregation.Striped;
import io.llmlatency.internal.aggregation.TurnCall;
import io.llmlatency.internal.aggregation.TurnTimeline;
import io.llmlatency.internal.aggregation.Window;
import io.llmlatency.internal.aggregation.WindowedTally;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Summarises turns, and picks slow calls whose traces are worth opening. Outside of any {@link
 * io.llmlatency.call.Turn}, two calls or more that share a trace id, or else a caller's id, are
 * grouped into a turn that begins at the first of them. Thread-safe.
 */
public final class Traces implements CallListener {

  /** An id that comes again after so long a pause starts a new turn. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  private final Striped<Latest<TurnCall>> ungrouped =
      new Striped<>(() -> new Latest<>(TurnCall::endedAt));
  private final Striped<Latest<TurnRecord>> whole =
      new Striped<>(() -> new Latest<>(TurnRecord::endedAt));
  private final RuleContext context = new RuleContext(/* ownClock= */ null);
  private final Window window;
  private final int capacity;
  private final WindowedTally<SlowestTraces> slowest;

  private Traces(Window window, int capacity) {
    this.window = window;
    this.capacity = capacity;
    this.slowest = new WindowedTally<>(window, context, SlowestTraces::new);
  }

  /**
   * Returns a rule for the last five minutes. It keeps the last 2,000 turns, and as many calls to
   * group.
   */
  public static Traces create() {
    return new Traces(Window.sliding(Duration.ofMinutes(5)), 2_000);
  }

  /**
   * Returns a rule for a whole run or log. It keeps the last 50,000 turns, and as many calls to
   * group.
   */
  public static Traces wholeRun() {
    return new Traces(Window.WHOLE_RUN, 50_000);
  }

  @Override
  public void attach(ListenerContext latency) {
    context.attach(latency);
  }

  @Override
  public void onCall(CallRecord call) {
    CallRequest request = call.request();
    if (request.traceId().isPresent()) {
      slowest.add(call);
    }
    if (request.turnId().isEmpty() && request.traceId().or(request::id).isPresent()) {
      ungrouped.update(latest -> latest.add(TurnCall.of(call)));
    }
  }

  @Override
  public void onTurn(TurnRecord turn) {
    whole.update(latest -> latest.add(turn));
  }

  /** Returns the turns and the slow calls so far. */
  public TraceSnapshot snapshot() {
    Instant now = context.instant();
    Instant from = window.start(now);
    List<TurnRecord> turns = endedAfter(from, all(whole));
    Optional<TurnSummary> grouped = summary(endedAfter(from, group(all(ungrouped))), true);
    Stream<TurnSummary> named =
        turns.stream()
            .collect(groupingBy(TurnRecord::name, TreeMap::new, toList()))
            .entrySet()
            .stream()
            .map(each -> TurnSummary.of(Optional.of(each.getKey()), false, each.getValue()))
            .sorted(Comparator.comparing(TurnSummary::count).reversed());
    return new TraceSnapshot(
        summary(turns, false).or(() -> grouped),
        Stream.concat(named, grouped.stream()).toList(),
        slowest.total(now).calls(),
        turns.isEmpty() ? omitsSince(from, ungrouped) : omitsSince(from, whole));
  }

  private static <T> boolean omitsSince(Instant from, Striped<Latest<T>> stripes) {
    return stripes.map(latest -> latest.omittedUntil).anyMatch(from::isBefore);
  }

  private static <T> List<T> all(Striped<Latest<T>> stripes) {
    List<T> all = new ArrayList<>();
    stripes.forEach(latest -> all.addAll(latest.kept));
    return all;
  }

  private static List<TurnRecord> endedAfter(Instant from, List<TurnRecord> turns) {
    return turns.stream().filter(turn -> turn.endedAt().isAfter(from)).toList();
  }

  private static Optional<TurnSummary> summary(List<TurnRecord> turns, boolean grouped) {
    return turns.isEmpty()
        ? Optional.empty()
        : Optional.of(TurnSummary.of(Optional.empty(), grouped, turns));
  }

  private static List<TurnRecord> group(List<TurnCall> calls) {
    List<TurnRecord> turns = groupBy(TurnCall::traceId, calls);
    Set<String> traces = new HashSet<>();
    turns.forEach(turn -> traces.add(turn.id()));
    List<TurnCall> others =
        calls.stream().filter(call -> call.traceId().filter(traces::contains).isEmpty()).toList();
    turns.addAll(groupBy(TurnCall::id, others));
    return turns;
  }

  private static List<TurnRecord> groupBy(
      Function<TurnCall, Optional<String>> id, List<TurnCall> calls) {
    List<TurnRecord> turns = new ArrayList<>();
    calls.stream()
        .filter(call -> id.apply(call).isPresent())
        .sorted(Comparator.comparing(TurnCall::startedAt))
        .collect(groupingBy(call -> id.apply(call).orElseThrow()))
        .forEach(
            (shared, group) ->
                splitAtPauses(group).stream()
                    .filter(part -> part.size() > 1)
                    .forEach(part -> turns.add(turnOf(shared, part))));
    turns.removeIf(turn -> turn.calls() < 2);
    return turns;
  }

  private static List<List<TurnCall>> splitAtPauses(List<TurnCall> calls) {
    List<List<TurnCall>> parts = new ArrayList<>();
    Instant end = Instant.MIN;
    for (TurnCall call : calls) {
      if (call.startedAt().isAfter(end.plus(LONGEST_PAUSE))) {
        parts.add(new ArrayList<>());
      }
      parts.get(parts.size() - 1).add(call);
      end = call.endedAt().isAfter(end) ? call.endedAt() : end;
    }
    return parts;
  }

  private static TurnRecord turnOf(String id, List<TurnCall> earliestFirst) {
    Instant start = earliestFirst.get(0).startedAt();
    TurnTimeline timeline = new TurnTimeline();
    earliestFirst.stream()
        .sorted(Comparator.comparing(TurnCall::endedAt))
        .forEach(call -> timeline.add(call, Duration.between(start, call.startedAt())));
    timeline.endAt(timeline.lastCallEnd());
    return timeline.finish(id, id, start, Outcome.OK).orElseThrow();
  }

  private final class Latest<T> {
    private final Deque<T> kept = new ArrayDeque<>();
    private final Function<T, Instant> end;
    private Instant omittedUntil = Instant.MIN;

    Latest(Function<T, Instant> end) {
      this.end = end;
    }

    void add(T next) {
      kept.addLast(next);
      if (kept.size() > capacity) {
        omittedUntil = end.apply(kept.removeFirst());
      }
    }
  }
}
