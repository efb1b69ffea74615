package io.llmlatency.alert;

import static java.util.stream.Collectors.joining;

import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * How some traffic differs from what it was before. Unlike an alert's, its times are not scaled to
 * one length of prompt or answer.
 *
 * @param traffic the calls concerned
 * @param since the start of the first call that shows the leading cause, by estimate
 * @param causes what is significantly worse, led by rate limiting or else by what adds the most
 *     time
 * @param estimated whether the leading cause is {@linkplain Alert#estimated an estimate}
 * @param statistic what the times and lengths are
 * @param before the calls of the baseline
 * @param after the latest calls since the change
 */
public record Change(
    Traffic traffic,
    Instant since,
    List<Cause> causes,
    boolean estimated,
    Statistic statistic,
    Profile before,
    Profile after) {

  static final Comparator<Change> WORST_FIRST =
      Comparator.comparing((Change change) -> change.causes.isEmpty())
          .thenComparing(change -> !change.causes.contains(Cause.RATE_LIMITING))
          .thenComparing(Change::added, Comparator.reverseOrder())
          .thenComparing(change -> change.traffic.toString());

  /** Copies the list. */
  public Change {
    causes = List.copyOf(causes);
  }

  /**
   * What some calls were like. Times are of those that succeeded or timed out, and each phase has
   * its own percentile, so they need not add up to the duration.
   *
   * @param calls how many calls the figures come from, which may be a sample
   * @param duration absent if every call failed
   * @param phases those that took any time
   * @param splitEstimated whether a floor split the time at the server of any of them
   * @param promptTokens the uncached part of the prompt
   * @param answerTokens the output, reasoning included
   * @param rateLimited the share of the calls that were refused for their rate
   * @param failed the share that failed in other ways
   */
  public record Profile(
      int calls,
      Optional<Duration> duration,
      Map<Phase, Duration> phases,
      boolean splitEstimated,
      Optional<Long> promptTokens,
      Optional<Long> answerTokens,
      double rateLimited,
      double failed) {

    static Profile of(List<CallSample> calls, Statistic statistic) {
      List<CallSample> timed = calls.stream().filter(call -> !Float.isNaN(call.duration)).toList();
      Map<Phase, Duration> phases = new EnumMap<>(Phase.class);
      for (Phase phase : Phase.values()) {
        figure(timed, call -> call.millis(phase), statistic)
            .filter(millis -> millis > 0)
            .ifPresent(millis -> phases.put(phase, Durations.ofMillis(millis)));
      }
      return new Profile(
          calls.size(),
          figure(timed, call -> call.duration, statistic).map(Durations::ofMillis),
          Collections.unmodifiableMap(phases),
          timed.stream().anyMatch(call -> call.split == Split.ESTIMATED),
          figure(timed, CallSample::uncachedTokens, statistic).map(Math::round),
          figure(timed, call -> call.answerTokens, statistic).map(Math::round),
          CallSample.mean(calls, Signal.RATE_LIMITED::value),
          CallSample.mean(calls, Signal.FAILED::value));
    }

    private static Optional<Double> figure(
        List<CallSample> calls, ToDoubleFunction<CallSample> value, Statistic statistic) {
      return Optional.of(CallSample.quantile(calls, value, statistic.quantile()))
          .filter(figure -> !figure.isNaN());
    }
  }

  /** Describes the change in a line. */
  @Override
  public String toString() {
    List<String> names = causes.stream().map(Formats::words).toList();
    String leading = names.isEmpty() ? "nothing is significantly worse" : names.get(0);
    return "Since %s, for %s: %s%s%s."
        .formatted(
            Formats.moment(since),
            traffic,
            leading,
            estimated ? " (estimated)" : "",
            names.size() > 1 ? names.stream().skip(1).collect(joining(", ", "; also ", "")) : "");
  }

  private Duration added() {
    return after.duration.flatMap(now -> before.duration.map(now::minus)).orElse(Duration.ZERO);
  }
}
