package io.llmlatency.alert;

import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.aggregation.Calls;
import io.llmlatency.internal.aggregation.Striped;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the calls of some traffic into windows of log time, and hands each to its monitor.
 * Thread-safe.
 *
 * <p>The window moves only when two calls in a row fall outside it. One such call may be out of
 * order, or have a wrong date; it joins the open window, as do calls that are up to a window late.
 */
final class WindowCutter {
  private final Striped<Sampler> samplers = new Striped<>(Sampler::new);
  private final ReentrantLock lock = new ReentrantLock();
  private final long windowMillis;
  private final Monitor monitor;
  private volatile long windowEnd = Long.MIN_VALUE;
  private volatile @Nullable CallRecord heldBack;

  WindowCutter(long windowMillis, Monitor monitor) {
    this.windowMillis = windowMillis;
    this.monitor = monitor;
  }

  void add(CallRecord call) {
    if (heldBack == null && fits(call)) {
      sample(call);
    } else {
      locked(() -> addAtEdge(call));
    }
  }

  /** Closes every window that ends by a moment. */
  void closeUntil(long epochMillis) {
    locked(
        () -> {
          CallRecord last = heldBack;
          if (last != null && endOfWindowAt(Calls.endMillis(last)) <= epochMillis) {
            if (Calls.endMillis(last) >= windowEnd) {
              moveTo(Calls.endMillis(last));
            }
            releaseHeldBack();
          }
          if (windowEnd <= epochMillis) {
            closeWindow();
          }
        });
  }

  /** Returns a copy, as it would be after {@link #closeUntil}. */
  WindowCutter preview(long epochMillis, Consumer<TrendEvent> events) {
    lock.lock();
    try {
      WindowCutter copy = new WindowCutter(windowMillis, monitor.copy(events));
      copy.windowEnd = windowEnd;
      copy.heldBack = heldBack;
      copy.samplers.update(all -> samplers.forEach(all::addAll));
      copy.closeUntil(epochMillis);
      return copy;
    } finally {
      lock.unlock();
    }
  }

  void reset(Instant now) {
    locked(
        () -> {
          heldBack = null;
          samplers.forEach(Sampler::clear);
          monitor.reset(now);
        });
  }

  /** For use only where no call can arrive meanwhile. */
  Monitor monitor() {
    return monitor;
  }

  long lastActiveMillis() {
    CallRecord last = heldBack;
    return last == null ? windowEnd : Calls.endMillis(last);
  }

  private void addAtEdge(CallRecord call) {
    CallRecord previous = heldBack;
    if (previous != null && !fits(call)) {
      moveTo(Calls.endMillis(distance(previous) <= distance(call) ? previous : call));
    }
    releaseHeldBack();
    if (fits(call)) {
      sample(call);
    } else {
      heldBack = call;
    }
  }

  private void releaseHeldBack() {
    CallRecord call = heldBack;
    heldBack = null;
    if (call != null) {
      sample(call);
    }
  }

  private void moveTo(long epochMillis) {
    closeWindow();
    windowEnd = endOfWindowAt(epochMillis);
  }

  private void closeWindow() {
    Sampler all = new Sampler();
    samplers.forEach(
        sampler -> {
          all.addAll(sampler);
          sampler.clear();
        });
    List<CallSample> calls = all.calls();
    if (!calls.isEmpty()) {
      monitor.addWindow(calls, Instant.ofEpochMilli(Math.min(all.lastEndMillis(), windowEnd)));
    }
  }

  private boolean fits(CallRecord call) {
    long end = Calls.endMillis(call);
    return end < windowEnd && end + 2 * windowMillis >= windowEnd;
  }

  private double distance(CallRecord call) {
    return Math.abs((double) Calls.endMillis(call) - windowEnd);
  }

  private long endOfWindowAt(long epochMillis) {
    return epochMillis - Math.floorMod(epochMillis, windowMillis) + windowMillis;
  }

  private void sample(CallRecord call) {
    samplers.update(sampler -> sampler.add(call));
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }
}
