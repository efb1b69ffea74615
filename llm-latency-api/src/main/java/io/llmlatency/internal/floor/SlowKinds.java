package io.llmlatency.internal.floor;

import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.statistics.Statistics;
import java.util.Optional;
import java.util.function.BiConsumer;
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
  private @Nullable Timed previous;
  private @Nullable Timed beforePrevious;

  private record Timed(Sample call, double unloaded) {
    String kind() {
      return call.clues().kind();
    }

    double time() {
      return call.untilOutput() + call.afterOutput();
    }
  }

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

  /** Takes the next call, and passes on the learner of a kind that has turned out to need one. */
  void note(Sample call, double unloaded, BiConsumer<String, FloorLearner> handOver) {
    Timed neighbour = beforePrevious;
    Timed judged = previous;
    beforePrevious = judged;
    previous = new Timed(call, unloaded);
    if (neighbour == null
        || judged == null
        || neighbour.kind().equals(judged.kind())
        || metMoreOfOurCalls(judged.call.when(), neighbour.call.when(), call.when())) {
      return;
    }
    Kind kind = kinds.getOrCreate(judged.kind(), unused -> new Kind());
    if (kind == null || kind.learner != null) {
      return;
    }
    // A queue adds the same time to both calls, and a crowded batch the same share.
    double byTime = judged.unloaded + neighbour.time() - neighbour.unloaded;
    double byShare = judged.unloaded * neighbour.time() / neighbour.unloaded;
    double delay = Math.log(judged.time() / Math.max(byTime, byShare));
    kind.delays = kind.delays.with(Math.max(-0.5, Math.min(delay, 0.5)));
    if (kind.delays.count() >= FEWEST_COMPARISONS
        && kind.delays.mean() - STANDARD_ERRORS * kind.delays.standardError() >= LEAST_DELAY) {
      FloorLearner learner = newLearner.get();
      kind.learner = learner;
      handOver.accept(judged.kind(), learner);
    }
  }

  /**
   * A kind that comes in bursts makes its own load. The first call of a burst shows its company
   * only when the next one ends.
   */
  private static boolean metMoreOfOurCalls(Sample.When call, Sample.When before, Sample.When next) {
    boolean neighbourRanAlone = before.inFlight() == 0 && before.end() <= call.start();
    return neighbourRanAlone && (call.inFlight() > 0 || next.start() < call.end());
  }
}
