package io.llmlatency.trace;

import static java.util.stream.Collectors.groupingBy;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Rule;
import io.llmlatency.internal.RuleContext;
import io.llmlatency.internal.aggregation.Striped;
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
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Groups calls into {@linkplain Turn turns}, and picks slow calls whose traces are worth opening.
 * Calls that share a trace id are a turn, and so are any others that share a caller's id. Calls
 * with neither cost nothing. Thread-safe.
 */
public final class Traces implements Rule<TraceSnapshot> {

  /** An id that comes again after so long a pause starts a new turn. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  private final Striped<Stripe> stripes = new Striped<>(Stripe::new);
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
   * Returns a rule for the last five minutes. Its turns are those of the last 2,000 calls or more.
   */
  public static Traces create() {
    return new Traces(Window.sliding(Duration.ofMinutes(5)), 2_000);
  }

  /**
   * Returns a rule for a whole run or log. Its turns are those of the last 50,000 calls or more.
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
    if (call.request().traceId().isPresent()) {
      slowest.add(call);
    } else if (call.request().id().isEmpty()) {
      return;
    }
    stripes.update(stripe -> stripe.add(TracedCall.of(call)));
  }

  @Override
  public TraceSnapshot snapshot() {
    Instant now = context.instant();
    Instant from = window.start(now);
    List<TracedCall> calls = new ArrayList<>();
    stripes.forEach(stripe -> calls.addAll(stripe.latest));
    return new TraceSnapshot(
        turns(calls).filter(turn -> turn.startedAt().plus(turn.duration()).isAfter(from)).toList(),
        slowest.total(now).calls(),
        stripes.map(stripe -> stripe.omittedUntil).anyMatch(from::isBefore));
  }

  private static Stream<Turn> turns(List<TracedCall> calls) {
    List<Turn> turns = turnsBy(TracedCall::traceId, calls);
    Set<String> traces = new HashSet<>();
    turns.forEach(turn -> traces.add(turn.id()));
    List<TracedCall> others =
        calls.stream().filter(call -> call.traceId().filter(traces::contains).isEmpty()).toList();
    turns.addAll(turnsBy(TracedCall::id, others));
    return turns.stream()
        .sorted(Comparator.comparing(Turn::duration).reversed().thenComparing(Turn::id));
  }

  private static List<Turn> turnsBy(
      Function<TracedCall, Optional<String>> id, List<TracedCall> calls) {
    List<Turn> turns = new ArrayList<>();
    calls.stream()
        .filter(call -> id.apply(call).isPresent())
        .sorted(Comparator.comparing(TracedCall::startedAt))
        .collect(groupingBy(call -> id.apply(call).orElseThrow()))
        .forEach(
            (shared, group) ->
                splitAtPauses(group).forEach(part -> turns.add(Turn.of(shared, part))));
    turns.removeIf(turn -> turn.calls() < 2);
    return turns;
  }

  private static List<List<TracedCall>> splitAtPauses(List<TracedCall> calls) {
    List<List<TracedCall>> parts = new ArrayList<>();
    Instant end = Instant.MIN;
    for (TracedCall call : calls) {
      if (call.startedAt().isAfter(end.plus(LONGEST_PAUSE))) {
        parts.add(new ArrayList<>());
      }
      parts.get(parts.size() - 1).add(call);
      end = call.endedAt().isAfter(end) ? call.endedAt() : end;
    }
    return parts;
  }

  private final class Stripe {
    private final Deque<TracedCall> latest = new ArrayDeque<>();
    private Instant omittedUntil = Instant.MIN;

    void add(TracedCall call) {
      latest.addLast(call);
      if (latest.size() > capacity) {
        omittedUntil = latest.removeFirst().endedAt();
      }
    }
  }
}
