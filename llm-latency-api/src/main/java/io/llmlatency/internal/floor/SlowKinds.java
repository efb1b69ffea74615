package io.llmlatency.internal.floor;

import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.statistics.Statistics;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the kinds of request that are slow by themselves, such as a scenario with guided JSON, and
 * gives each a floor of its own. Other tenants cannot follow the caller's requests, so a delay that
 * a call has and its neighbour of another kind lacks, again and again, is not load.
 */
final class SlowKinds {
  private static final int MAX_KINDS = 32;
  private static final int FEWEST_COMPARISONS = 5;
  private static final double STANDARD_ERRORS = 4;
  private static final double LEAST_DELAY = 0.15;

  private final BoundedMap<String, Kind> kinds = new BoundedMap<>(MAX_KINDS);
  private final Supplier<FloorLearner> newLearner;
  private @Nullable Sample previous;
  private double previousUnloaded;

  private static final class Kind {
    Statistics delays = Statistics.NONE;
    volatile @Nullable FloorLearner learner;
  }

  SlowKinds(Supplier<FloorLearner> newLearner) {
    this.newLearner = newLearner;
  }

  Optional<FloorLearner> learnerFor(String kind) {
    return Optional.ofNullable(kinds.asMap().get(kind)).map(known -> known.learner);
  }

  /** Compares a call with the one before it, and returns a new learner if its kind needs one. */
  Optional<FloorLearner> note(Sample call, double unloaded) {
    Sample neighbour = previous;
    double neighbourUnloaded = previousUnloaded;
    previous = call;
    previousUnloaded = unloaded;
    String name = call.clues().kind();
    Kind kind =
        neighbour == null || neighbour.clues().kind().equals(name)
            ? null
            : kinds.getOrCreate(name, unused -> new Kind());
    if (neighbour == null || kind == null) {
      return Optional.empty();
    }
    // A queue adds the same time to both calls, and a crowded batch the same share.
    double time = call.untilOutput() + call.afterOutput();
    double neighbourTime = neighbour.untilOutput() + neighbour.afterOutput();
    double byTime = unloaded + neighbourTime - neighbourUnloaded;
    double byShare = unloaded * neighbourTime / neighbourUnloaded;
    double delay = Math.log(time / Math.max(byTime, byShare));
    kind.delays = kind.delays.with(Math.max(-0.5, Math.min(delay, 0.5)));
    if (kind.delays.count() >= FEWEST_COMPARISONS
        && kind.delays.mean() - STANDARD_ERRORS * kind.delays.standardError() >= LEAST_DELAY) {
      kind.learner = newLearner.get();
    }
    return Optional.ofNullable(kind.learner);
  }
}
