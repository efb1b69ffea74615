package io.llmlatency.internal.floor;

import io.llmlatency.floor.Floor;
import io.llmlatency.internal.floor.Design.Row;
import io.llmlatency.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A server that runs a fixed number of this client's calls at once, and the rest in turn.
 *
 * <p>A call that finds n others in flight starts when n − count + 1 of them have ended. That gives
 * its queue, streamed or not, and lets a floor be learned during an overload. It does not hold for
 * a hosted service, so it is used only where it explains the calls better than no limit does.
 *
 * @param count how many calls run at once
 */
record Slots(int count) {
  static final Slots UNLIMITED = new Slots(Integer.MAX_VALUE);

  private static final int FEWEST_WAITING_CALLS = 3;
  private static final double STANDARD_ERRORS_TO_ASSUME_A_LIMIT = 2;

  /**
   * Answers of one length end in order even where none waits, and then the gaps between the ends
   * pass for their service times. But random gaps scatter by more than this, as a median logarithm.
   */
  private static final double MOST_SCATTER = 0.6;

  /** Returns the count that explains these calls best; this one if too few of them waited. */
  Slots after(List<Sample> calls, List<Sample> earlier, RecentCalls others) {
    int[] shown = calls.stream().mapToInt(call -> shownBy(call, others)).sorted().toArray();
    // Calls that are sent together may overtake, and whole calls seldom show the last slot.
    int most = shown[shown.length - 1];
    List<Slots> candidates =
        IntStream.of(shown[shown.length * 9 / 10], most, most + 1, count)
            .distinct()
            .mapToObj(Slots::new)
            .filter(slots -> slots.waiting(calls, others) >= FEWEST_WAITING_CALLS)
            .toList();
    if (candidates.isEmpty()) {
      return this;
    }
    double[] unlimited = UNLIMITED.errors(calls, others);
    List<Integer> indexes = IntStream.range(0, calls.size()).boxed().toList();
    double caution = isLimited() ? 0 : STANDARD_ERRORS_TO_ASSUME_A_LIMIT;
    Slots best = UNLIMITED;
    double bestGain = 0;
    for (Slots slots : candidates) {
      if (!slots.isReachedOften(shown)) {
        continue;
      }
      double[] errors = slots.errors(calls, others);
      if (!slots.agreesWithCallsThatFoundRoom(calls, earlier, others)) {
        continue;
      }
      Statistics gains = Statistics.of(indexes, i -> unlimited[i] - errors[i]);
      double gain = gains.mean() - caution * gains.standardError();
      if (gain > bestGain) {
        best = slots;
        bestGain = gain;
      }
    }
    return best;
  }

  boolean isLimited() {
    return !equals(UNLIMITED);
  }

  /** Returns how long a call waited for its slot. */
  double waitOf(Sample call, RecentCalls others) {
    int ahead = call.when().inFlight() - count;
    if (ahead < 0) {
      return 0;
    }
    List<RecentCalls.Call> ended = others.endingDuring(call.when());
    return ahead < ended.size()
        ? Math.max(0, call.untilOutput() - (call.when().output() - ended.get(ahead).when().end()))
        : 0;
  }

  /**
   * Calls of like duration end in order even where none waits, and the gaps between their ends then
   * pass for their times in a slot. The calls that found a free slot show that to be wrong.
   */
  private boolean agreesWithCallsThatFoundRoom(
      List<Sample> calls, List<Sample> earlier, RecentCalls others) {
    List<Example> waited =
        calls.stream()
            .map(c -> new Example(c, waitOf(c, others), 0, 0))
            .filter(c -> c.slotWait() > 0)
            .toList();
    Design design = new Design(waited, 0);
    Floor inSlot = design.floor(Mixture.quantileRegression(design, 0.5)).build();
    List<Sample> free = earlier.stream().filter(call -> call.when().inFlight() < count).toList();
    if (free.isEmpty()) {
      double usual = Statistics.median(waited, Example::untilOutput);
      return waited.get(0).size().unseen() == 0
          || Statistics.scatter(
                  waited, c -> Math.log(c.untilOutput() / c.size().firstOutputOn(inSlot)))
              < 0.7 * Statistics.scatter(waited, c -> Math.log(c.untilOutput() / usual));
    }
    return Statistics.quantile(
            free,
            0.25,
            call ->
                (call.untilOutput() + call.afterOutput())
                    / (call.size().firstOutputOn(inSlot) + call.afterOutput()))
        < 1.5;
  }

  /** A call that answers while n earlier ones still run shows that there are more than n slots. */
  private static int shownBy(Sample call, RecentCalls others) {
    return Math.max(1, call.when().inFlight() - others.endingDuring(call.when()).size() + 1);
  }

  /**
   * Calls come near a real limit again and again; the most that chance allowed, only once. Without
   * this, a thousand calls in flight make the floor collapse.
   */
  private boolean isReachedOften(int[] shown) {
    long near = Arrays.stream(shown).filter(n -> n == count || n == count - 1).count();
    return near >= Math.max(2, shown.length / 8);
  }

  private long waiting(List<Sample> calls, RecentCalls others) {
    return calls.stream().filter(call -> waitOf(call, others) > 0).count();
  }

  /**
   * The logarithm of how far each call's time in its slot lies from their median curve; or NaN for
   * all, if those times are mere chance.
   */
  private double[] errors(List<Sample> calls, RecentCalls others) {
    Design design =
        new Design(calls.stream().map(c -> new Example(c, waitOf(c, others), 0, 0)).toList(), 0);
    double[] curve = Mixture.quantileRegression(design, 0.5);
    List<Row> rows = design.waits();
    double scatter =
        Statistics.median(
            rows.stream().filter(row -> row.source().slotWait() > 0).toList(),
            row -> Math.abs(Math.log(row.millis() / row.expected(curve))));
    return rows.stream()
        .mapToDouble(row -> scatter > MOST_SCATTER ? Double.NaN : error(row, curve, others))
        .toArray();
  }

  private double error(Row row, double[] curve, RecentCalls others) {
    Sample call = row.source().call();
    double error =
        shownBy(call, others) > count
            ? call.untilOutput()
            : Math.abs(row.millis() - row.expected(curve));
    // No curve predicts better than this, so a lucky call counts for no more.
    return Math.log(error + 1 + 0.03 * call.untilOutput());
  }
}
