package io.llmlatency.internal.floor;

import io.llmlatency.floor.Floor;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleBiFunction;

/**
 * How the floor of the latest calls differs from the one in use. Changes are logarithms of ratios.
 *
 * @param known the floor in use
 * @param latest the floor that the latest calls alone show
 */
record FloorChange(FloorFit known, FloorFit latest) {
  /** Two floors within a quarter of each other are the same server's. */
  static final double SAME = Math.log(1.25);

  private static final double MOST_LOADED_SHARE = 0.2;

  double untilOutput() {
    // A floor with no pace says nothing about the tokens in a whole call.
    return change(known.floor().pace().isPresent() ? Size::firstOutputOn : Size::prefillOn);
  }

  double afterOutput() {
    return change(Size::seenOn);
  }

  /**
   * Whether the latest calls scatter clearly more, as they do when a queue begins to form. Without
   * this: 47% instead of 4.6% of whole calls to vLLM on an RTX 4090.
   */
  boolean isNoisier() {
    Size typical = latest.unloaded().get(0).size();
    return latest.noise(typical) > 1.4 * known.noise(typical) + 0.05;
  }

  /** Whether the latest calls keep to their floor as closely as before, in no larger a crowd. */
  boolean isSteady() {
    // Slower calls overlap more, even if no more are made.
    double slower = Math.exp(logRatio(latest.unloaded(), Size::decodeOn));
    double crowd = 1.5 * (known.floor().concurrency() + 1) * (slower > 1 ? slower : 1);
    return latest.loadedShare() < MOST_LOADED_SHARE
        && !isNoisier()
        && latest.floor().concurrency() + 1 < crowd;
  }

  /**
   * A queue adds the same to every wait, and a crowded batch slows decoding more than the wait.
   * Other hardware or another model slows both alike, or makes each prompt token cost more.
   */
  boolean showsSlowerServer() {
    double prefill = logRatio(latest.unloaded(), Size::prefillOn);
    double decode = logRatio(latest.unloaded(), Size::decodeOn);
    return (latest.separatesPace() && decode > SAME / 2 && Math.abs(prefill - decode) < SAME)
        || (prefill > SAME && delaysLongPromptsMore(Math.exp(prefill)));
  }

  private boolean delaysLongPromptsMore(double ratio) {
    List<Size> sizes =
        latest.unloaded().stream()
            .map(Example::size)
            .filter(known::covers)
            .sorted(Comparator.comparingLong(Size::uncached))
            .toList();
    Size small = sizes.get(sizes.size() / 10);
    Size large = sizes.get(sizes.size() - 1 - sizes.size() / 10);
    double climb = large.prefillOn(latest.floor()) - small.prefillOn(latest.floor());
    double climbBefore = large.prefillOn(known.floor()) - small.prefillOn(known.floor());
    return climb > 2 * latest.noise(small) * small.firstOutputOn(latest.floor())
        && climb > climbBefore * (1 + ratio) / 2;
  }

  /**
   * Each floor may be off for calls of a kind that only the other has seen, as when streamed calls
   * follow whole ones. So this is the lesser change that the calls of either show.
   */
  private double change(ToDoubleBiFunction<Size, Floor> time) {
    double forLatest = logRatio(latest.unloaded(), time);
    double forKnown = logRatio(known.unloaded(), time);
    if (Double.isNaN(forLatest) || Double.isNaN(forKnown)) {
      return Double.isNaN(forLatest) ? 0 : forLatest;
    }
    return forLatest > 0
        ? Math.max(0, Math.min(forLatest, forKnown))
        : Math.min(0, Math.max(forLatest, forKnown));
  }

  /** NaN unless both floors hold for some of these calls. */
  private double logRatio(List<Example> calls, ToDoubleBiFunction<Size, Floor> time) {
    return Statistics.median(
        calls.stream().map(Example::size).filter(known::covers).filter(latest::covers).toList(),
        size ->
            Math.log(
                time.applyAsDouble(size, latest.floor())
                    / time.applyAsDouble(size, known.floor())));
  }
}
