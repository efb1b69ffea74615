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
 * @param slowdownShare the share that was slowdown, which lies within prefill and decode
 * @param estimated whether most calls' queue rests on a floor
 */
public record MeanCall(
    double durationMs, Map<Phase, Double> shares, double slowdownShare, boolean estimated) {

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
        sample.sum(call -> call.slowdownMillis) / total,
        sample.mostly(call -> call.estimated));
  }

  double share(Phase phase) {
    return shares.getOrDefault(phase, 0.0);
  }

  /** The share that only capacity can cut. */
  double loadShare() {
    return share(Phase.QUEUE) + slowdownShare;
  }
}
