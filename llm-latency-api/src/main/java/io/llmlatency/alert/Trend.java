package io.llmlatency.alert;

import io.llmlatency.alert.RiseDetector.Sums;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows one signal from window to window. Not thread-safe.
 *
 * <p>The last window, the last two and so on are each compared with the baseline. So a large rise
 * shows in one window, and a small one as soon as the evidence suffices, undiluted by the calls
 * before it. Early windows that look no higher join the baseline. After that it is fixed, and
 * neither an incident nor a creep can move it.
 */
final class Trend {
  static final int MIN_BASELINE_CALLS = 30;

  /** Neither the baseline nor the pool of later windows grows once it holds this many calls. */
  private static final int ENOUGH_CALLS = 1_200;

  private static final int LEARNING_WINDOWS = 10;
  private static final int POOLED_WINDOWS = 8;

  /** The cause is judged by the last window's slow calls, topped up to this many. */
  private static final int SLOW_CALLS = 100;

  private final Signal signal;
  private final Settings settings;

  /** The windows since the baseline or the rise last changed. */
  private final List<List<CallSample>> windows = new ArrayList<>();

  /** The sums of the last window, of the last two, and so on. */
  private List<Sums> spans = List.of();

  private @Nullable Baseline baseline;
  private @Nullable Rise rise;
  private List<CallSample> slowCalls = List.of();
  private int judgedWindows;

  Trend(Signal signal, Settings settings) {
    this.signal = signal;
    this.settings = settings;
  }

  Trend copy() {
    Trend copy = new Trend(signal, settings);
    copy.windows.addAll(windows);
    copy.spans = spans;
    copy.baseline = baseline;
    copy.rise = rise;
    copy.slowCalls = slowCalls;
    copy.judgedWindows = judgedWindows;
    return copy;
  }

  Optional<Baseline> baseline() {
    return Optional.ofNullable(baseline);
  }

  /** The present rise, if any, with its latest slow calls. */
  Optional<Blame> blame() {
    return Optional.ofNullable(rise).map(present -> new Blame(signal, present, slowCalls));
  }

  /** Whether the last window still looks as high as the rise says. */
  boolean isRising() {
    return baseline != null
        && rise != null
        && (spans.isEmpty() || baseline.detector.looksHigher(rise.statistic(), spans.get(0)));
  }

  /**
   * Takes the next window.
   *
   * @param newRiseFactor a rise that has grown or shrunk by this factor is described anew
   */
  void advance(List<CallSample> window, double newRiseFactor) {
    if (baseline != null) {
      judge(baseline, window, newRiseFactor);
    } else {
      collectBaseline(window);
    }
  }

  private void collectBaseline(List<CallSample> window) {
    List<CallSample> withValue = signal.callsWithValue(window);
    if (!withValue.isEmpty()) {
      // A signal that few calls have takes many windows, whose other calls would fill the memory.
      boolean hasRoom =
          windows.size() < settings.baselineWindows() || calls().size() < ENOUGH_CALLS;
      windows.add(hasRoom ? window : withValue);
      if (windows.size() >= settings.baselineWindows()
          && signal.callsWithValue(calls()).size() >= MIN_BASELINE_CALLS) {
        baseline = new Baseline(signal, calls(), settings);
        windows.clear();
      }
    }
  }

  private void judge(Baseline normal, List<CallSample> window, double newRiseFactor) {
    Sums last = normal.detector.sums(normal.values(window));
    List<Sums> longer = new ArrayList<>(List.of(last));
    spans.forEach(span -> longer.add(span.plus(last)));
    spans = longer;
    windows.add(window);
    judgedWindows++;
    List<CallSample> pooled = calls();
    boolean full = windows.size() == POOLED_WINDOWS || pooled.size() >= ENOUGH_CALLS;

    double earlier = rise == null ? Double.NaN : rise.to();
    Optional<Rise> found =
        normal.rise(pooled, spans, earlier).filter(each -> isNew(each, newRiseFactor));
    if (found.isPresent()) {
      slowCalls = normal.slowCalls(pooled, found.get());
      restart(found.get());
    } else if (rise != null && isOver(normal.detector, rise, full)) {
      restart(null);
    } else if (rise != null) {
      slowCalls = CallSample.topUp(slowCalls, normal.slowCalls(window, rise), SLOW_CALLS);
    } else if (canLearn(normal)) {
      windows.add(0, normal.calls);
      baseline = new Baseline(signal, calls(), settings);
      restart(null);
    }
    if (full && !windows.isEmpty()) {
      windows.remove(0);
      spans = spans.subList(0, windows.size());
    }
  }

  private boolean isNew(Rise found, double newRiseFactor) {
    if (rise == null) {
      return true;
    }
    double factor = found.to() / rise.to();
    return !signal.isFailure() && Math.max(factor, 1 / factor) >= newRiseFactor;
  }

  /** It takes as many calls to end a rise as it took to show it, or a full pool. */
  private boolean isOver(RiseDetector detector, Rise known, boolean full) {
    int enough = full ? Math.min(known.calls(), longest().count()) : known.calls();
    return spans.stream()
        .anyMatch(span -> span.count() >= enough && detector.isBack(known.statistic(), span));
  }

  private boolean canLearn(Baseline normal) {
    return judgedWindows <= LEARNING_WINDOWS
        && normal.calls.size() < ENOUGH_CALLS
        && !normal.detector.looksHigher(Statistic.P50, longest())
        && !normal.detector.looksHigher(Statistic.P95, longest());
  }

  private Sums longest() {
    return spans.get(spans.size() - 1);
  }

  private List<CallSample> calls() {
    List<CallSample> calls = new ArrayList<>();
    windows.forEach(calls::addAll);
    return calls;
  }

  private void restart(@Nullable Rise next) {
    rise = next;
    windows.clear();
    spans = List.of();
  }
}
