package io.llmlatency.alert;

import io.llmlatency.alert.Baseline.Rise;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows one signal from window to window. Not thread-safe.
 *
 * <p>As in Page's CUSUM, windows are pooled for as long as they suggest a change of state, and
 * dropped once they do not. So a large rise shows in one window, and a small one as soon as the
 * evidence suffices. Early windows that suggest nothing join the baseline. After that it is fixed,
 * and neither an incident nor a creep can move it.
 */
final class Trend {
  static final int MIN_BASELINE_CALLS = 30;

  /** A rise that grows or shrinks by this factor counts as a new one. */
  static final double NEW_RISE_FACTOR = 10;

  private static final int ENOUGH_CALLS = 1_200;
  private static final int LEARNING_WINDOWS = 10;
  private static final int POOLED_WINDOWS = 8;

  /**
   * Shares of the margin. Above the first, windows stay pooled; above the second, a rise stays
   * active.
   */
  private static final double SUGGESTIVE = 0.5;

  private static final double LASTING = 0.8;

  private final Signal signal;
  private final Settings settings;
  private final List<List<CallSample>> pool = new ArrayList<>();
  private @Nullable Baseline baseline;
  private @Nullable Rise rise;
  private int judgedWindows;
  private int emptyWindows;

  Trend(Signal signal, Settings settings) {
    this.signal = signal;
    this.settings = settings;
  }

  Trend copy() {
    Trend copy = new Trend(signal, settings);
    copy.pool.addAll(pool);
    copy.baseline = baseline;
    copy.rise = rise;
    copy.judgedWindows = judgedWindows;
    copy.emptyWindows = emptyWindows;
    return copy;
  }

  Optional<Baseline> baseline() {
    return Optional.ofNullable(baseline);
  }

  Optional<Rise> rise() {
    return Optional.ofNullable(rise);
  }

  /** Takes in a window. A rise that {@code shouldReport} rejects is tested again in the next. */
  void advance(List<CallSample> window, Predicate<Rise> shouldReport) {
    int count = signal.callsWithValue(window).size();
    if (count == 0) {
      if (++emptyWindows == POOLED_WINDOWS && baseline != null) {
        change(null);
      }
      return;
    }
    emptyWindows = 0;
    pool.add(window);
    List<CallSample> pooled = new ArrayList<>();
    pool.forEach(pooled::addAll);
    if (baseline == null) {
      if (pool.size() >= settings.baselineWindows()
          && signal.callsWithValue(pooled).size() >= MIN_BASELINE_CALLS) {
        baseline = new Baseline(signal, pooled, settings);
        pool.clear();
      }
      return;
    }
    judgedWindows++;
    boolean full = pool.size() == POOLED_WINDOWS || pooled.size() >= ENOUGH_CALLS;
    if (rise == null) {
      lookForRise(baseline, pooled, count, shouldReport);
    } else {
      lookForRecovery(baseline, pooled, rise, full);
    }
    if (full && !pool.isEmpty()) {
      pool.remove(0);
    }
  }

  private void lookForRise(
      Baseline normal, List<CallSample> pooled, int inLastWindow, Predicate<Rise> shouldReport) {
    double[] values = normal.values(pooled);
    Optional<Rise> found =
        IntStream.of(inLastWindow, values.length)
            .distinct()
            .mapToObj(count -> normal.rise(pooled, values, count))
            .flatMap(Optional::stream)
            .min(Comparator.comparing(Rise::statistic));
    if (found.isPresent()) {
      found.filter(shouldReport).ifPresent(this::change);
    } else if (!normal.detector.exceeds(values, Statistic.P50, SUGGESTIVE)
        && !normal.detector.exceeds(values, Statistic.P95, 1)) {
      pool.clear();
      if (judgedWindows <= LEARNING_WINDOWS && normal.calls.size() < ENOUGH_CALLS) {
        pooled.addAll(0, normal.calls);
        baseline = new Baseline(signal, pooled, settings);
      }
    }
  }

  /**
   * It takes as many calls to end a rise as it took to show it, or a full pool. A rise that changes
   * tenfold is replaced by a new one, so that a small one cannot hide an incident.
   */
  private void lookForRecovery(Baseline normal, List<CallSample> pooled, Rise known, boolean full) {
    double[] values = normal.values(pooled);
    Optional<Rise> found = normal.rise(pooled, values, values.length);
    if (found.isPresent() || normal.detector.exceeds(values, known.statistic(), LASTING)) {
      double factor = RiseDetector.quantile(values, known.statistic().quantile()) / known.to();
      if (signal.isFailure() || Math.max(factor, 1 / factor) < NEW_RISE_FACTOR) {
        pool.clear();
      } else {
        found.ifPresent(this::change);
      }
    } else if (full
        || (values.length >= known.calls()
            && !normal.detector.exceeds(values, known.statistic(), SUGGESTIVE))) {
      change(null);
    }
  }

  private void change(@Nullable Rise next) {
    rise = next;
    pool.clear();
  }
}
