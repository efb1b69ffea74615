package io.llmlatency.cli.comparison;

import io.llmlatency.call.Figure;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.internal.Durations;
import io.llmlatency.stats.Summary;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the time of some successful calls went.
 *
 * @param durationMs their mean duration
 * @param shares each phase's share of it
 * @param loadShare the share that was queue or slowdown; null if the calls do not show it
 * @param estimated whether most calls' queue is estimated from a floor
 * @param atLeast whether much of the other time may be load too
 */
public record MeanCall(
    double durationMs,
    Map<Phase, Double> shares,
    @Nullable Double loadShare,
    boolean estimated,
    boolean atLeast) {

  /** Returns nothing if no call succeeded. */
  public static Optional<MeanCall> of(Summary calls) {
    Map<Phase, Double> shares = calls.phaseShares();
    // Without a floor the queue is all the load that shows, and unsplit time may hide more.
    Double queue =
        calls.mainPhase().equals(Optional.of(Phase.SERVER)) ? null : shares.get(Phase.QUEUE);
    Double load = calls.load().map(LoadShare::load).orElse(queue);
    boolean estimated = 2 * calls.calls(Split.ESTIMATED) > calls.calls(Outcome.OK);
    return millis(calls) == 0
        ? Optional.empty()
        : Optional.of(
            new MeanCall(
                millis(calls),
                shares,
                load,
                estimated,
                calls.load().filter(LoadShare::isLowerBound).isPresent()));
  }

  /** Returns each phase as a share of the longest of some calls, so that bars can be compared. */
  public static Map<Phase, Double> bar(Summary calls, List<Summary> all) {
    double longest = all.stream().mapToDouble(MeanCall::millis).max().orElseThrow();
    Map<Phase, Double> bar = new EnumMap<>(Phase.class);
    calls.phaseShares().forEach((phase, share) -> bar.put(phase, share * millis(calls) / longest));
    return bar;
  }

  private static double millis(Summary calls) {
    return calls.of(Figure.DURATION).mean().map(Durations::toMillis).orElse(0.0);
  }

  double share(Phase phase) {
    return shares.getOrDefault(phase, 0.0);
  }
}
