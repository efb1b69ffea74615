package io.llmlatency.internal.floor;

import io.llmlatency.floor.Floor;
import io.llmlatency.internal.floor.Design.Kind;
import io.llmlatency.internal.floor.Design.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * The floor that some calls show. Numbers go in and numbers come out.
 *
 * <p><b>Method.</b> A call's unloaded time is linear in a few terms ({@link Design}). They are
 * fitted to the calls that lie on one curve, leaving out those that load delayed or a hidden cache
 * sped up ({@link Mixture}). A term that the calls do not clearly show stays zero.
 *
 * <p><b>Assumptions.</b> Load only adds time, and spares about a fifth of the calls or more. Noise
 * is relative. Load that every call meets alike cannot be told from work.
 *
 * @param floor the result
 * @param unloaded the calls that it rests on, in their order
 * @param beforeSlot the part of the overhead that passes before a call needs a slot
 * @param prefillNoise the noise of a wait that holds no decoding, as a deviation of logarithms
 * @param wholeNoise the same for one that holds some
 * @param loadedShare the share of the latest times that lie above the floor
 * @param separatesPace whether the calls tell pace from overhead. If not, only their sum is right
 * @param liesAboveCacheHits whether many calls lie on a second curve below it
 */
record FloorFit(
    Floor floor,
    List<Example> unloaded,
    double beforeSlot,
    double prefillNoise,
    double wholeNoise,
    double loadedShare,
    boolean separatesPace,
    boolean liesAboveCacheHits) {

  /** A time within this many standard deviations of the floor lies on it. */
  private static final double DEVIATIONS_ON_FLOOR = 3.5;

  private static final int FEWEST_CALLS_TO_SHOW_A_CACHE = 12;
  private static final double LOG_ODDS_FOR_A_SHARED_PREFIX = 5;
  private static final int LATEST_ROWS = 64;
  private static final long LEAST_REACH_TOKENS = 64;

  /** Whole calls are split if the standard error of decode's share of them is below this. */
  private static final double MOST_SHARE_ERROR = 0.25;

  /** Fits a floor to at least one call. */
  static FloorFit of(List<Example> calls) {
    Design design = new Design(calls, 0);
    Mixture best = new Mixture(design, Mixture.LOW_QUANTILE);
    if (calls.size() < FEWEST_CALLS_TO_SHOW_A_CACHE) {
      return of(calls, best, false);
    }
    // Where some prompts hit a hidden cache, the misses are the floor. Without this: 47% instead of
    // 0%.
    Mixture top = new Mixture(design, Mixture.TOP_QUANTILE);
    if (top.showsCacheMisses()) {
      return of(calls, top, true);
    }
    Mixture high = new Mixture(design, Mixture.HIGH_QUANTILE);
    best = high.logLikelihood() > best.logLikelihood() ? high : best;
    // Where all do, the times climb too steeply for any overhead. Without this: 17% instead of
    // under 6%.
    long prefix = promptSizes(calls).getMin() * 99 / 100;
    if (prefix >= Design.SHORTEST_CACHED_PREFIX) {
      Mixture shared = new Mixture(new Design(calls, prefix), Mixture.LOW_QUANTILE);
      if (shared.logLikelihood() > best.logLikelihood() + LOG_ODDS_FOR_A_SHARED_PREFIX) {
        best = shared;
      }
    }
    return of(calls, best, false);
  }

  private static FloorFit of(List<Example> calls, Mixture mixture, boolean aboveHits) {
    List<Row> rows = mixture.design().rows();
    List<Example> onFloor = new ArrayList<>();
    for (Row row : rows) {
      double deviations = mixture.deviations(row);
      if (row.kind() != Kind.DECODE && Math.abs(deviations) <= DEVIATIONS_ON_FLOOR) {
        onFloor.add(row.source());
      } else if (deviations > DEVIATIONS_ON_FLOOR) {
        onFloor.remove(row.source());
      }
    }
    List<Example> unloaded = onFloor.isEmpty() ? calls : onFloor;
    List<Row> latest = rows.subList(Math.max(0, rows.size() - LATEST_ROWS), rows.size());
    double wholeNoise = mixture.noise(Kind.PREFILL_AND_DECODE);
    return new FloorFit(
        mixture
            .design()
            .floor(mixture.coefficients())
            .maxTokens(reach(promptSizes(unloaded)))
            .concurrency(Statistics.median(unloaded, Example::concurrency))
            .build(),
        unloaded,
        Design.beforeSlot(mixture.coefficients()),
        mixture.noise(Kind.PREFILL),
        wholeNoise,
        Statistics.of(latest, row -> mixture.deviations(row) > DEVIATIONS_ON_FLOOR ? 1 : 0).mean(),
        separatesPace(unloaded, wholeNoise),
        aboveHits);
  }

  /** Takes a declared or saved floor as it is, with made-up calls in place of those behind it. */
  static FloorFit given(Floor floor) {
    List<Example> standIns = new ArrayList<>();
    long longest = Math.max(1, Math.min(floor.maxTokens() / 3, 1 << 20));
    for (long tokens = longest; tokens > floor.sharedTokens(); tokens /= 2) {
      Size size = new Size(tokens, 0, 0, 100);
      Sample.When never = new Sample.When(0, 0, 0, 0);
      Sample call = new Sample(never, size, size.prefillOn(floor), size.seenOn(floor));
      standIns.add(new Example(call, 0, floor.concurrency(), floor.concurrency()));
    }
    return new FloorFit(
        floor, standIns, 0, Mixture.USUAL_NOISE, Mixture.USUAL_NOISE, 0, true, false);
  }

  /** The noise of a call's time to its first output. */
  double noise(Size size) {
    return size.unseen() == 0 ? prefillNoise : wholeNoise;
  }

  /** Whether the pace is known. Whole calls may show that it is next to nothing. */
  boolean knowsPace() {
    return floor.decodeMillis(0, 1) > 0 || unloaded.stream().anyMatch(c -> c.size().unseen() > 0);
  }

  /** Whether the floor holds for a call of this size. */
  boolean covers(Size size) {
    return size.uncached() <= floor.maxTokens()
        && (separatesPace
            || unloaded.stream()
                .anyMatch(c -> Math.abs(c.size().unseen() - size.unseen()) <= size.unseen() / 10));
  }

  private static boolean separatesPace(List<Example> calls, double noise) {
    Statistics lengths = Statistics.of(calls, call -> Math.log((double) call.size().unseen()));
    return calls.stream().anyMatch(call -> call.size().unseen() == 0 || call.call().pace() > 0)
        || noise < MOST_SHARE_ERROR * Math.sqrt(lengths.variance() * lengths.count());
  }

  /** The more the prompts vary, the farther their slope can be trusted: up to three times. */
  private static long reach(LongSummaryStatistics sizes) {
    long beyond = Math.max(2 * (sizes.getMax() - sizes.getMin()), sizes.getMax() / 2);
    return sizes.getMax() + Math.max(beyond, LEAST_REACH_TOKENS);
  }

  private static LongSummaryStatistics promptSizes(List<Example> calls) {
    return calls.stream().mapToLong(call -> call.size().uncached()).summaryStatistics();
  }
}
