package io.llmlatency.internal.floor;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.internal.floor.Design.Kind;
import io.llmlatency.internal.floor.Design.Row;
import io.llmlatency.internal.statistics.Statistics;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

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
 * @param scatter that of the calls' whole times
 * @param separatesPace whether the calls tell pace from overhead. If not, only their sum is right
 * @param liesAboveCacheHits whether many calls lie on a second curve below it
 */
record FloorFit(
    Floor floor,
    List<Example> unloaded,
    double beforeSlot,
    double prefillNoise,
    double wholeNoise,
    double scatter,
    boolean separatesPace,
    boolean liesAboveCacheHits) {

  /** A time within this many standard deviations of the floor lies on it. */
  private static final double DEVIATIONS_ON_FLOOR = 3.5;

  /** A time within this many standard deviations of the floor may be noise. */
  static final double DEVIATIONS_OF_NOISE = 2.5;

  private static final int KEPT_CALLS = 128;
  private static final int FEWEST_KEPT_OF_A_SIZE = 6;
  private static final int FEWEST_CALLS_TO_SHOW_A_CACHE = 12;
  private static final double LOG_ODDS_FOR_A_SHARED_PREFIX = 5;
  private static final long LEAST_REACH_TOKENS = 64;

  /** Whole calls are split if the standard error of decode's share of them is below this. */
  private static final double MOST_SHARE_ERROR = 0.25;

  /**
   * Fits a floor to at least one call.
   *
   * @param fastest whether their scatter is load, so that only the fastest of them count
   */
  static FloorFit of(List<Example> calls, boolean fastest) {
    Design design = new Design(calls, 0);
    Mixture best = fastest ? Mixture.ofFastest(design) : new Mixture(design, Mixture.LOW_QUANTILE);
    if (calls.size() < FEWEST_CALLS_TO_SHOW_A_CACHE) {
      return of(calls, best, false);
    }
    // Where some prompts hit a hidden cache, the misses are the floor.
    Mixture top = new Mixture(design, Mixture.TOP_QUANTILE);
    if (top.showsCacheMisses()) {
      return of(calls, top, true);
    }
    Mixture high = new Mixture(design, Mixture.HIGH_QUANTILE);
    best = !fastest && high.logLikelihood() > best.logLikelihood() ? high : best;
    // Where all do, the times climb too steeply for any overhead.
    long prefix = promptSizes(calls).getMin() * 99 / 100;
    if (prefix >= Design.SHORTEST_CACHED_PREFIX) {
      Mixture shared =
          fastest
              ? Mixture.ofFastest(new Design(calls, prefix))
              : new Mixture(new Design(calls, prefix), Mixture.LOW_QUANTILE);
      if (shared.logLikelihood() > best.logLikelihood() + LOG_ODDS_FOR_A_SHARED_PREFIX) {
        best = shared;
      }
    }
    return of(calls, best, false);
  }

  /** Fits a floor to a few calls of each size, taking the preferred ones while they last. */
  static FloorFit ofEachSize(List<Example> preferred, List<Example> others) {
    List<Example> all = Stream.concat(preferred.stream(), others.stream()).toList();
    long sizes = all.stream().map(FloorFit::sizeClass).distinct().count();
    long most = Math.max(FEWEST_KEPT_OF_A_SIZE, KEPT_CALLS / sizes);
    Map<Integer, Integer> taken = new HashMap<>();
    Set<Sample> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Example> kept = new ArrayList<>();
    for (Example call : all) {
      if (seen.add(call.call()) && taken.merge(sizeClass(call), 1, Integer::sum) <= most) {
        kept.add(call);
      }
    }
    return of(kept.subList(0, Math.min(kept.size(), 2 * KEPT_CALLS)), /* fastest= */ false);
  }

  /** Returns those of some calls whose size this fit has few of. */
  List<Example> ofScarceSizes(List<Example> calls) {
    Map<Integer, Long> have =
        unloaded.stream().collect(groupingBy(FloorFit::sizeClass, counting()));
    return calls.stream()
        .filter(
            call ->
                unloaded.size() < KEPT_CALLS / 2
                    || have.getOrDefault(sizeClass(call), 0L) < FEWEST_KEPT_OF_A_SIZE)
        .toList();
  }

  /** An octave of the prompt, two of the answer, and whether any of the answer was timed. */
  private static int sizeClass(Example call) {
    Size size = call.size();
    int prompt = Long.numberOfLeadingZeros(size.uncached());
    int answer = Long.numberOfLeadingZeros(size.generated()) / 2;
    return (prompt * Long.SIZE + answer) * 2 + (size.seen() == 0 ? 0 : 1);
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
    List<Example> unloaded = onFloor.isEmpty() ? nearest(calls, mixture) : onFloor;
    double wholeNoise = mixture.noise(Kind.PREFILL_AND_DECODE);
    Floor floor =
        mixture
            .design()
            .floor(mixture.coefficients())
            .maxTokens(reach(promptSizes(unloaded)))
            .concurrency(Statistics.median(unloaded, Example::concurrency))
            .responseModel(unloaded.get(0).call().clues().version())
            .build();
    double beforeSlot = Design.beforeSlot(mixture.coefficients());
    // A curve follows a few calls more closely than it will the next.
    double scatter =
        Statistics.scatter(unloaded, call -> error(call, floor, beforeSlot))
            * (1 + 3.0 / unloaded.size());
    return new FloorFit(
        floor,
        unloaded,
        beforeSlot,
        mixture.noise(Kind.PREFILL),
        wholeNoise,
        scatter,
        separatesPace(unloaded, wholeNoise),
        aboveHits);
  }

  private static List<Example> nearest(List<Example> calls, Mixture mixture) {
    Floor floor = mixture.design().floor(mixture.coefficients()).build();
    return calls.stream()
        .sorted(Comparator.comparingDouble(call -> Math.abs(error(call, floor, 0))))
        .limit(Judge.FEWEST_CALLS)
        .toList();
  }

  /** Takes a declared or saved floor as it is, with made-up calls in place of those behind it. */
  static FloorFit given(Floor floor) {
    List<Example> standIns = new ArrayList<>();
    long longest = Math.max(1, Math.min(floor.maxTokens() / 3, 1 << 20));
    for (long tokens = longest; tokens > floor.sharedTokens(); tokens /= 2) {
      Size size = new Size(tokens, 0, 0, 100);
      Sample.When never = new Sample.When(0, 0, 0, 0);
      Sample call =
          new Sample(never, size, size.prefillOn(floor), size.seenOn(floor), Sample.Clues.NONE);
      standIns.add(new Example(call, 0, floor.concurrency(), floor.concurrency()));
    }
    return new FloorFit(
        floor,
        standIns,
        0,
        Mixture.USUAL_NOISE,
        Mixture.USUAL_NOISE,
        Mixture.USUAL_NOISE / 2,
        true,
        false);
  }

  /** Returns this fit with a basis, and the time when calls last came near it. */
  FloorFit on(Basis basis, Instant confirmed) {
    return with(floor.toBuilder().basis(basis).confirmedAt(confirmed).build(), unloaded);
  }

  /** Returns this fit for no longer prompts than another reaches. */
  FloorFit within(FloorFit other) {
    return with(
        floor.toBuilder().maxTokens(Math.min(floor.maxTokens(), other.floor.maxTokens())).build(),
        unloaded.stream().filter(call -> other.reaches(call.size())).toList());
  }

  private FloorFit with(Floor next, List<Example> calls) {
    return new FloorFit(
        next,
        calls,
        beforeSlot,
        prefillNoise,
        wholeNoise,
        scatter,
        separatesPace,
        liesAboveCacheHits);
  }

  /** Whether this rests on a declared or saved floor. */
  boolean isGiven() {
    return unloaded.stream().anyMatch(call -> call.call().clues().equals(Sample.Clues.NONE));
  }

  /** The logarithm of a call's time over the floor's. */
  double error(Example call) {
    return error(call, floor, beforeSlot);
  }

  private static double error(Example call, Floor floor, double beforeSlot) {
    return Math.log(
        (call.total() + Math.min(call.slotWait(), beforeSlot)) / call.size().totalOn(floor));
  }

  /** The noise of a call's time to its first output. */
  double noise(Size size) {
    return size.unseen() == 0 ? prefillNoise : wholeNoise;
  }

  /** Whether the pace is known. Whole calls may show that it is next to nothing. */
  boolean knowsPace() {
    return floor.decodeMillis(0, 1) > 0 || unloaded.stream().anyMatch(c -> c.size().unseen() > 0);
  }

  /** Whether the floor holds for a prompt this long. */
  boolean reaches(Size size) {
    return size.uncached() <= floor.maxTokens();
  }

  /** Whether the floor holds for a call of this size. */
  boolean covers(Size size) {
    return reaches(size)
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
