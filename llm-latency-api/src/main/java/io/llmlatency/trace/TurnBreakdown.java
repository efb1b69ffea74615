package io.llmlatency.trace;

import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.statistics.Statistics;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * Where the time of some turns went.
 *
 * @param duration the time that stands for those turns, such as their median
 * @param firstCall how much of it passed until the first model call, embeddings included
 * @param parts that time, divided in the mean shares that the parts have in those turns
 */
public record TurnBreakdown(Duration duration, Duration firstCall, Map<TurnPart, Duration> parts) {

  static TurnBreakdown mean(List<TurnRecord> turns) {
    Duration sum = turns.stream().map(TurnRecord::duration).reduce(Duration.ZERO, Duration::plus);
    return of(turns, sum.dividedBy(turns.size()), turn -> 1);
  }

  /** Each turn counts alike, or one that was very slow would stand for them all. */
  static TurnBreakdown scaled(List<TurnRecord> turns, Duration duration) {
    return of(
        turns,
        duration,
        turn -> (double) duration.toNanos() / Math.max(1, turn.duration().toNanos()));
  }

  private static TurnBreakdown of(
      List<TurnRecord> turns, Duration duration, ToDoubleFunction<TurnRecord> scale) {
    Map<TurnPart, Duration> parts = new EnumMap<>(TurnPart.class);
    for (TurnPart part : TurnPart.values()) {
      double mean = nanos(turns, scale, turn -> turn.parts().getOrDefault(part, Duration.ZERO));
      if (mean > 0) {
        parts.put(part, micros(mean));
      }
    }
    Duration firstCall = micros(nanos(turns, scale, TurnRecord::firstCall));
    return new TurnBreakdown(duration, firstCall, Collections.unmodifiableMap(parts));
  }

  /** The time in model calls, which is the most that any change to them can save. */
  public Duration modelTime() {
    return parts.entrySet().stream()
        .filter(part -> part.getKey().phase().isPresent())
        .map(Map.Entry::getValue)
        .reduce(Duration.ZERO, Duration::plus);
  }

  /**
   * The longest part, if it takes longer than all the model calls. Absent if they are the cause.
   */
  public Optional<TurnPart> cause() {
    return parts.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .filter(part -> part.getValue().compareTo(modelTime()) > 0)
        .map(Map.Entry::getKey);
  }

  /** Names the cause in a sentence, with what a faster model could save if it is not the model. */
  public String explanation() {
    String inModel = Formats.time(modelTime());
    return cause()
        .map(part -> describe(part) + ", so a faster model would save at most " + inModel + ".")
        .orElse("Model calls take " + inModel + " of that.");
  }

  private String describe(TurnPart part) {
    String time = Formats.time(parts.getOrDefault(part, Duration.ZERO));
    return switch (part) {
      case BEFORE_FIRST_CALL -> Formats.time(firstCall) + " pass before the first model call";
      case BETWEEN_CALLS -> time + " pass between model calls, as in tools";
      case AFTER_LAST_CALL -> time + " pass after the last model call";
      case RERANK -> time + " go to reranking";
      default -> time + " go to " + Formats.label(part);
    };
  }

  private static double nanos(
      List<TurnRecord> turns,
      ToDoubleFunction<TurnRecord> scale,
      Function<TurnRecord, Duration> time) {
    return Statistics.of(turns, turn -> scale.applyAsDouble(turn) * time.apply(turn).toNanos())
        .mean();
  }

  private static Duration micros(double nanos) {
    return Duration.ofNanos(1_000 * Math.round(nanos / 1_000));
  }
}
