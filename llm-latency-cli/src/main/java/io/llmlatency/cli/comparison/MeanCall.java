package io.llmlatency.cli.comparison;

import io.llmlatency.call.Figure;
import io.llmlatency.call.Phase;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the time of some calls went.
 *
 * @param durationMs their mean duration
 * @param shares each phase's share of it
 * @param loadShare the share that was queue or slowdown; null if most calls do not show it
 * @param estimated whether most calls' queue is estimated from a floor
 */
public record MeanCall(
    double durationMs, Map<Phase, Double> shares, @Nullable Double loadShare, boolean estimated) {

  static @Nullable MeanCall of(CallSample sample) {
    double total = sample.sum(call -> call.millis(Figure.DURATION));
    if (total == 0) {
      return null;
    }
    Map<Phase, Double> shares = new EnumMap<>(Phase.class);
    for (Phase phase : Phase.values()) {
      double millis = sample.sum(call -> call.millis(Figure.of(phase)));
      if (millis > 0) {
        shares.put(phase, millis / total);
      }
    }
    return new MeanCall(
        total / sample.calls().size(),
        shares,
        sample.mostly(call -> !Double.isNaN(call.loadMillis))
            ? sample.sum(call -> call.loadMillis) / total
            : null,
        sample.mostly(call -> call.estimated));
  }

  double share(Phase phase) {
    return shares.getOrDefault(phase, 0.0);
  }
}
