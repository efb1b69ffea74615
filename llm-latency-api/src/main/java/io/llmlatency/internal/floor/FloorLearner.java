package io.llmlatency.internal.floor;

import io.llmlatency.call.UnsplitReason;
import io.llmlatency.floor.Floor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the latest calls of one floor, and now and then refits it. Thread-safe.
 *
 * <p>A fit is bounded work, done by the call that it falls to: on a background thread, a log would
 * not replay to the same figures. Other calls go on with the floor as it was.
 */
public final class FloorLearner {
  private static final int WINDOW = 128;
  private static final int FEWEST_CALLS = 5;
  private static final int FEWEST_CALLS_AGAINST_A_GIVEN_FLOOR = 16;
  private static final int CALLS_TO_SETTLE = 32;

  private final RecentCalls others;
  private final boolean given;
  private final AtomicBoolean fitting = new AtomicBoolean();
  private volatile @Nullable FloorState state;
  private volatile Slots slots = Slots.UNLIMITED;

  // Guarded by this.
  private final Deque<Sample> window = new ArrayDeque<>();
  private final FitSchedule schedule;

  FloorLearner(@Nullable Floor given, RecentCalls others) {
    this.others = others;
    this.given = given != null;
    this.state = given == null ? null : FloorState.given(given);
    this.schedule =
        new FitSchedule(given == null ? FEWEST_CALLS : FEWEST_CALLS_AGAINST_A_GIVEN_FLOOR);
  }

  /** Reads a call against the floor that the calls before it have shown. */
  public Estimate estimate(Sample call) {
    FloorState known = state;
    return known == null
        ? Estimate.none(UnsplitReason.NO_FLOOR)
        : new Estimator(known.fit(), slots, others, this::latest).estimate(call);
  }

  /** Learns from a call that has ended, and whose times hold nothing but queue and inference. */
  public void learn(Sample call) {
    double distance = distanceFromFloor(call);
    long calls;
    synchronized (this) {
      window.addLast(call);
      if (window.size() > WINDOW) {
        window.removeFirst();
      }
      if (!schedule.add(distance)) {
        return;
      }
      calls = schedule.calls();
    }
    if (fitting.compareAndSet(false, true)) {
      try {
        refit(latest(), calls, call.when().end());
      } finally {
        fitting.set(false);
      }
    }
  }

  /** Returns the floor, unless there is none yet or the calls do not tell its parts apart. */
  Optional<Floor> floor() {
    return Optional.ofNullable(state)
        .map(FloorState::fit)
        .filter(FloorFit::separatesPace)
        .map(FloorFit::floor);
  }

  private synchronized List<Sample> latest() {
    return List.copyOf(window);
  }

  private double distanceFromFloor(Sample call) {
    FloorState known = state;
    if (known == null || call.size().uncached() > known.fit().floor().maxTokens()) {
      return Double.POSITIVE_INFINITY;
    }
    double unloaded = call.size().totalOn(known.fit().floor());
    return Math.log((call.untilOutput() + call.afterOutput()) / unloaded);
  }

  private void refit(List<Sample> recent, long calls, double now) {
    Slots before = slots;
    slots = before.after(recent, others);
    FloorFit latest = QuietCalls.fit(recent.stream().map(this::example).toList());
    FloorState known = state;
    if (known != null && before.isLimited() && !before.equals(slots)) {
      // Times that were taken with the wrong number of slots are wrong too.
      List<Example> sound = known.callsWithoutSlotWait();
      known = sound.size() < FEWEST_CALLS ? null : FloorState.of(FloorFit.of(sound));
    }
    // The first few calls are too few to hold a floor against later ones.
    boolean settled = given || calls > CALLS_TO_SETTLE;
    state = known != null && settled ? known.after(latest, calls, now) : FloorState.of(latest);
  }

  private Example example(Sample call) {
    double inFlight = others.concurrency(call.when());
    return new Example(
        call, slots.waitOf(call, others), inFlight, Math.min(inFlight, slots.count() - 1));
  }
}
