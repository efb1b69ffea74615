package io.llmlatency.diagnosis;

import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/**
 * Where the time of some calls went.
 *
 * @param duration the percentile of the duration that stands for those calls
 * @param shares each phase's share of their time, in the order of {@link Phase}, adding up to 1
 * @param load how much of it is load and how much is work; absent unless most of them show that
 */
public record Breakdown(Duration duration, Map<Phase, Double> shares, Optional<LoadShare> load) {
  /** Copies the shares. */
  public Breakdown {
    shares = Collections.unmodifiableMap(new EnumMap<>(shares));
  }

  /** The phase with the largest share. */
  public Phase mainPhase() {
    return Collections.max(shares.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  /** Returns a phase's share, which is zero if the calls lack it. */
  public double share(Phase phase) {
    return shares.getOrDefault(phase, 0.0);
  }
}
