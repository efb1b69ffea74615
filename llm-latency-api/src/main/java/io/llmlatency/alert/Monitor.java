package io.llmlatency.alert;

import io.llmlatency.alert.Change.Profile;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Follows every signal of some traffic, and says what has changed. Not thread-safe. */
final class Monitor {
  /** From about here, the context's length slows every token that follows. */
  private static final double LONG_CONTEXT_TOKENS = 8_000;

  /** A change is described by the last window, topped up to this many calls from earlier ones. */
  private static final int LATEST_CALLS = 100;

  /** A rise that changes by this factor is a new one, so a small one cannot hide an incident. */
  private static final double NEW_RISE_FACTOR = 10;

  /** The same for a rise that another signal explains, since it may cease to. */
  private static final double NEW_UNREPORTED_RISE_FACTOR = 2;

  private final Map<Signal, Trend> trends = new EnumMap<>(Signal.class);
  private final Map<Signal, Reported> reported = new EnumMap<>(Signal.class);
  private final Traffic traffic;
  private final Settings settings;
  private final Consumer<TrendEvent> events;
  private List<CallSample> latest = List.of();
  private long judgedWindows;

  /** The value to which a signal had risen when it was reported, and what the user was told. */
  private record Reported(double value, Optional<TrendEvent> event) {}

  Monitor(Traffic traffic, Settings settings, Consumer<TrendEvent> events) {
    this.traffic = traffic;
    this.settings = settings;
    this.events = events;
  }

  Monitor copy(Consumer<TrendEvent> eventsOfCopy) {
    Monitor copy = new Monitor(traffic, settings, eventsOfCopy);
    trends.forEach((signal, trend) -> copy.trends.put(signal, trend.copy()));
    copy.reported.putAll(reported);
    copy.latest = latest;
    copy.judgedWindows = judgedWindows;
    return copy;
  }

  long judgedWindows() {
    return judgedWindows;
  }

  Stream<TrendEvent> activeEvents() {
    return reported.values().stream().flatMap(each -> each.event().stream());
  }

  void addWindow(List<CallSample> calls, Instant end) {
    if (trends.values().stream().anyMatch(trend -> trend.baseline().isPresent())) {
      judgedWindows++;
    }
    latest = CallSample.topUp(latest, calls, LATEST_CALLS);
    for (Signal signal : Signal.values()) {
      trend(signal)
          .advance(calls, isReported(signal) ? NEW_RISE_FACTOR : NEW_UNREPORTED_RISE_FACTOR);
      trend(signal).blame().ifPresentOrElse(blame -> report(blame, end), () -> clear(signal, end));
    }
  }

  void clearAll(Instant now) {
    trends.keySet().forEach(signal -> clear(signal, now));
  }

  /** Clears what is active, and starts a new baseline. */
  void reset(Instant now) {
    clearAll(now);
    trends.clear();
  }

  /** Describes the latest calls against the baseline, if any signal has risen. */
  Optional<Change> change() {
    List<Blame> ranked =
        reported.keySet().stream()
            .flatMap(signal -> trend(signal).blame().stream())
            .sorted(Comparator.comparingDouble(this::addedMillis).reversed())
            .toList();
    Statistic statistic =
        ranked.stream()
            .filter(blame -> !blame.signal().isFailure())
            .map(blame -> blame.rise().statistic())
            .findFirst()
            .orElse(Statistic.P50);
    return ranked.stream()
        .findFirst()
        .map(
            leading ->
                new Change(
                    traffic,
                    leading.rise().since(),
                    ranked.stream().map(Blame::cause).distinct().toList(),
                    leading.isEstimated(),
                    statistic,
                    Profile.of(baseline(leading.signal()).calls, statistic),
                    Profile.of(callsSince(leading.rise()), statistic)));
  }

  /**
   * Ranks a cause by the time that it adds. Rate limiting comes first, as it explains the retries
   * that follow. Failures come last, as they are often an effect.
   */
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
    List<CallSample> calls = latest.stream().filter(rise::covers).toList();
    return calls.isEmpty() ? latest : calls;
  }

  /**
   * False if a more specific signal already covers the rise, or longer prompts could explain it.
   */
  private boolean shouldReport(Blame blame) {
    return switch (blame.signal()) {
      case DECODE -> !(promptsExplain(blame) && promptTokens(blame) > LONG_CONTEXT_TOKENS);
      case REPORTED_QUEUE, REPORTED_PREFILL -> !isReported(Signal.WAIT);
      case WAIT ->
          !isReported(Signal.REPORTED_QUEUE)
              && !isReported(Signal.REPORTED_PREFILL)
              && !(blame.mostly(call -> call.split == Split.REPORTED)
                  && blame.phase() != Phase.SERVER
                  && trend(Signal.REPORTED_QUEUE).baseline().isPresent());
      case WHOLE ->
          !isReported(Signal.DECODE) && !isReported(Signal.WAIT) && !promptsExplain(blame);
      default -> true;
    };
  }

  private boolean promptsExplain(Blame blame) {
    if (!isReported(Signal.PROMPT_LENGTH)) {
      return false;
    }
    double growth =
        promptTokens(blame) / baseline(Signal.PROMPT_LENGTH).detector.baseline(Statistic.P50);
    return blame.rise().to() <= blame.rise().from() * Math.pow(growth, Signal.PREFILL_POWER);
  }

  private double promptTokens(Blame blame) {
    return CallSample.median(blame.slowCalls(), baseline(Signal.PROMPT_LENGTH)::value);
  }

  /** Reports a rise when it starts, and again if it grows tenfold. */
  private void report(Blame blame, Instant time) {
    Signal signal = blame.signal();
    Reported earlier = reported.get(signal);
    if (earlier == null
        ? trend(signal).isRising() && shouldReport(blame)
        : blame.rise().to() >= NEW_RISE_FACTOR * earlier.value()) {
      clear(signal, time);
      Optional<TrendEvent> event = blame.event(traffic, time);
      reported.put(signal, new Reported(blame.rise().to(), event));
      event.ifPresent(events);
    }
  }

  private void clear(Signal signal, Instant time) {
    Optional.ofNullable(reported.remove(signal))
        .flatMap(Reported::event)
        .ifPresent(event -> events.accept(TrendEvent.cleared(event, time)));
  }

  private boolean isReported(Signal signal) {
    return reported.containsKey(signal);
  }

  private Baseline baseline(Signal signal) {
    return trend(signal).baseline().orElseThrow();
  }

  private Trend trend(Signal signal) {
    return trends.computeIfAbsent(signal, unused -> new Trend(signal, settings));
  }
}
