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

  /** A change is described by the last window, topped up to this many calls from earlier ones. */
  private static final int LATEST_CALLS = 100;

  /** The cause of a known rise is revised only from this many slow calls, or as many as before. */
  private static final int CALLS_TO_BLAME = 10;

  private final Map<Signal, Trend> trends = new EnumMap<>(Signal.class);
  private final Map<Signal, Blame> blames = new EnumMap<>(Signal.class);
  private final Map<Signal, Announced> announced = new EnumMap<>(Signal.class);
  private final Traffic traffic;
  private final Settings settings;
  private final Consumer<TrendEvent> events;
  private List<CallSample> latest = List.of();
  private long judgedWindows;

  /** An active event, and the value to which its signal had risen. */
  private record Announced(TrendEvent event, double value) {}

  Monitor(Traffic traffic, Settings settings, Consumer<TrendEvent> events) {
    this.traffic = traffic;
    this.settings = settings;
    this.events = events;
  }

  Monitor copy(Consumer<TrendEvent> eventsOfCopy) {
    Monitor copy = new Monitor(traffic, settings, eventsOfCopy);
    trends.forEach((signal, trend) -> copy.trends.put(signal, trend.copy()));
    copy.blames.putAll(blames);
    copy.announced.putAll(announced);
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
      trend(signal).advance(calls, rise -> shouldReport(blame(signal, rise)));
      trend(signal)
          .rise()
          .ifPresentOrElse(rise -> update(signal, rise, end), () -> clear(signal, end));
    }
  }

  /** Clears what is active, and starts a new baseline. */
  void reset(Instant now) {
    trends.keySet().forEach(signal -> clear(signal, now));
    trends.clear();
  }

  /** Describes the latest calls against the baseline, if any signal has risen. */
  Optional<Change> change() {
    List<Blame> ranked =
        blames.values().stream()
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
    return CallSample.median(blame.slowCalls(), call -> call.promptTokens);
  }

  /** Announces a rise when it starts, and again if it grows tenfold. */
  private void update(Signal signal, Rise rise, Instant time) {
    Blame blame = blame(signal, rise);
    Blame known = blames.get(signal);
    if (known != null && known.rise().equals(rise)) {
      if (baseline(signal).slowCalls(latest, rise).size()
          >= Math.min(CALLS_TO_BLAME, known.slowCalls().size())) {
        blames.put(signal, blame);
      }
      return;
    }
    Announced earlier = announced.get(signal);
    if (earlier == null || rise.to() >= Trend.NEW_RISE_FACTOR * earlier.value()) {
      clear(signal, time);
      blame
          .event(traffic, time)
          .ifPresent(
              event -> {
                announced.put(signal, new Announced(event, rise.to()));
                events.accept(event);
              });
    }
    blames.put(signal, blame);
  }

  private void clear(Signal signal, Instant time) {
    blames.remove(signal);
    Announced earlier = announced.remove(signal);
    if (earlier != null) {
      events.accept(TrendEvent.cleared(earlier.event(), time));
    }
  }

  private Blame blame(Signal signal, Rise rise) {
    List<CallSample> slow = baseline(signal).slowCalls(latest, rise);
    return new Blame(signal, rise, slow.isEmpty() ? latest : slow);
  }

  private boolean hasRisen(Signal signal) {
    return blames.containsKey(signal);
  }

  private Baseline baseline(Signal signal) {
    return trend(signal).baseline().orElseThrow();
  }

  private Trend trend(Signal signal) {
    return trends.computeIfAbsent(signal, unused -> new Trend(signal, settings));
  }
}
