package io.llmlatency.alert;

import io.llmlatency.alert.Baseline.Rise;
import io.llmlatency.alert.Change.Profile;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/** Follows every signal of some traffic, and says what has changed. Not thread-safe. */
final class Monitor {
  /** From about here, the context's length slows every token that follows. */
  private static final double LONG_CONTEXT_TOKENS = 8_000;

  /** A change is described by the last window, filled up to so many calls from those before it. */
  private static final int LATEST_CALLS = 100;

  private final Map<Signal, Trend> trends = new EnumMap<>(Signal.class);
  private final Map<Signal, TrendEvent> active = new EnumMap<>(Signal.class);
  private final Traffic traffic;
  private final Settings settings;
  private final Consumer<TrendEvent> events;
  private List<CallSample> latest = List.of();
  private long judgedWindows;

  Monitor(Traffic traffic, Settings settings, Consumer<TrendEvent> events) {
    this.traffic = traffic;
    this.settings = settings;
    this.events = events;
  }

  Monitor copy(Consumer<TrendEvent> eventsOfCopy) {
    Monitor copy = new Monitor(traffic, settings, eventsOfCopy);
    trends.forEach((signal, trend) -> copy.trends.put(signal, trend.copy()));
    copy.active.putAll(active);
    copy.latest = latest;
    copy.judgedWindows = judgedWindows;
    return copy;
  }

  long judgedWindows() {
    return judgedWindows;
  }

  void addWindow(List<CallSample> calls, Instant end) {
    if (trends.values().stream().anyMatch(trend -> trend.baseline().isPresent())) {
      judgedWindows++;
    }
    int kept = Math.min(latest.size(), Math.max(0, LATEST_CALLS - calls.size()));
    latest = new ArrayList<>(latest.subList(latest.size() - kept, latest.size()));
    latest.addAll(calls);
    for (Signal signal : Signal.values()) {
      trend(signal).advance(calls, rise -> isNews(new Blame(signal, rise)));
      if (!hasRisen(signal)) {
        clear(signal, end);
      } else if (!active.containsKey(signal)) {
        blame(signal)
            .flatMap(blame -> blame.event(traffic, end))
            .ifPresent(event -> start(signal, event));
      }
    }
  }

  /** Clears what is active, and starts a new baseline. */
  void reset(Instant now) {
    trends.keySet().forEach(signal -> clear(signal, now));
    trends.clear();
  }

  /** Describes the latest calls against the baseline, if any signal is up. */
  Optional<Change> change() {
    List<Blame> blames =
        List.copyOf(trends.keySet()).stream()
            .flatMap(signal -> blame(signal).stream())
            .sorted(Comparator.comparingDouble(this::addedMillis).reversed())
            .toList();
    Statistic statistic =
        blames.stream()
            .filter(blame -> !blame.signal().isFailure())
            .map(blame -> blame.rise().statistic())
            .findFirst()
            .orElse(Statistic.P50);
    return blames.stream()
        .findFirst()
        .map(
            leading ->
                new Change(
                    traffic,
                    leading.rise().since(),
                    blames.stream().map(Blame::cause).distinct().toList(),
                    leading.isEstimated(),
                    statistic,
                    Profile.of(baseline(leading.signal()).calls, statistic),
                    Profile.of(callsSince(leading.rise()), statistic)));
  }

  /** Rate limiting explains the retries that follow, whereas failures are often an effect. */
  private double addedMillis(Blame blame) {
    Baseline baseline = baseline(blame.signal());
    ToDoubleFunction<CallSample> time =
        switch (blame.signal()) {
          case PROMPT_LENGTH, ANSWER_LENGTH ->
              call -> call.millis(blame.phase()) + call.millis(Phase.SERVER);
          default -> baseline::value;
        };
    return switch (blame.signal()) {
      case RATE_LIMITED -> Double.POSITIVE_INFINITY;
      case FAILED -> Double.NEGATIVE_INFINITY;
      default ->
          CallSample.mean(callsSince(blame.rise()), time) - CallSample.mean(baseline.calls, time);
    };
  }

  private List<CallSample> callsSince(Rise rise) {
    long since = rise.since().toEpochMilli();
    List<CallSample> calls = latest.stream().filter(call -> call.startMillis >= since).toList();
    return calls.isEmpty() ? latest : calls;
  }

  /** False if a finer signal speaks for the same time, or longer prompts could be the cause. */
  private boolean isNews(Blame blame) {
    return switch (blame.signal()) {
      case DECODE -> !(promptTokens(blame) > LONG_CONTEXT_TOKENS && promptsExplain(blame));
      case REPORTED_QUEUE, REPORTED_PREFILL -> !hasRisen(Signal.WAIT);
      case WAIT ->
          !hasRisen(Signal.REPORTED_QUEUE)
              && !hasRisen(Signal.REPORTED_PREFILL)
              && !(blame.mostly(call -> call.split == Split.REPORTED)
                  && blame.phase() != Phase.SERVER
                  && trend(Signal.REPORTED_QUEUE).baseline().isPresent());
      case WHOLE -> !hasRisen(Signal.DECODE) && !hasRisen(Signal.WAIT) && !promptsExplain(blame);
      default -> true;
    };
  }

  private boolean promptsExplain(Blame blame) {
    if (!hasRisen(Signal.PROMPT_LENGTH)) {
      return false;
    }
    double growth =
        promptTokens(blame) / baseline(Signal.PROMPT_LENGTH).detector.baseline(Statistic.P50);
    return blame.rise().to() <= blame.rise().from() * Math.pow(growth, Signal.PREFILL_POWER);
  }

  private static double promptTokens(Blame blame) {
    return CallSample.median(blame.rise().slowCalls(), call -> call.promptTokens);
  }

  private void start(Signal signal, TrendEvent event) {
    active.put(signal, event);
    events.accept(event);
  }

  private void clear(Signal signal, Instant time) {
    TrendEvent event = active.remove(signal);
    if (event != null) {
      events.accept(TrendEvent.cleared(event, time));
    }
  }

  private Optional<Blame> blame(Signal signal) {
    return trend(signal).rise().map(rise -> new Blame(signal, rise));
  }

  private boolean hasRisen(Signal signal) {
    return trend(signal).rise().isPresent();
  }

  private Baseline baseline(Signal signal) {
    return trend(signal).baseline().orElseThrow();
  }

  private Trend trend(Signal signal) {
    return trends.computeIfAbsent(signal, unused -> new Trend(signal, settings));
  }
}
