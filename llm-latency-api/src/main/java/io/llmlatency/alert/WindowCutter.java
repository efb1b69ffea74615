package io.llmlatency.alert;

import static io.llmlatency.internal.aggregation.Calls.endMillis;

import io.llmlatency.call.CallRecord;
import java.time.Instant;
import java.util.List;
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
  private static final int IDLE_WINDOWS = 12;

  private final long windowMillis;
  private final Monitor monitor;
  private Sampler window = new Sampler();
  private long windowEnd = Long.MIN_VALUE;
  private long lastCallEnd = Long.MIN_VALUE;
  private @Nullable CallRecord heldBack;

  WindowCutter(long windowMillis, Monitor monitor) {
    this.windowMillis = windowMillis;
    this.monitor = monitor;
  }

  /** Returns whether the window moved. */
  synchronized boolean add(CallRecord call) {
    long before = windowEnd;
    if (heldBack != null && !fits(call)) {
      moveTo(distance(heldBack) <= distance(call) ? heldBack : call);
    }
    releaseHeldBack();
    if (fits(call)) {
      sample(call);
    } else {
      heldBack = call;
    }
    return windowEnd != before;
  }

  /** Closes every window that ends by a moment. */
  synchronized void closeUntil(long epochMillis) {
    if (heldBack != null && endOfWindow(heldBack) <= epochMillis) {
      if (endMillis(heldBack) >= windowEnd) {
        moveTo(heldBack);
      }
      releaseHeldBack();
    }
    if (windowEnd <= epochMillis) {
      closeWindow();
    }
  }

  /** Returns a copy of the monitor, as it would be after {@link #closeUntil}. */
  synchronized Monitor preview(long epochMillis, Consumer<TrendEvent> events) {
    WindowCutter copy = new WindowCutter(windowMillis, monitor.copy(events));
    copy.window = window.copy();
    copy.windowEnd = windowEnd;
    copy.lastCallEnd = lastCallEnd;
    copy.heldBack = heldBack;
    copy.closeUntil(epochMillis);
    return copy.monitor;
  }

  /** If no call has come for long, clears what is active and returns true. The baseline stays. */
  synchronized boolean clearIfIdle(long nowMillis) {
    boolean idle = lastActiveMillis() < nowMillis - IDLE_WINDOWS * windowMillis;
    if (idle) {
      closeUntil(nowMillis);
      monitor.clearAll(Instant.ofEpochMilli(nowMillis));
    }
    return idle;
  }

  synchronized void reset(Instant now) {
    heldBack = null;
    window = new Sampler();
    monitor.reset(now);
  }

  synchronized long judgedWindows() {
    return monitor.judgedWindows();
  }

  private long lastActiveMillis() {
    return heldBack == null ? windowEnd : endMillis(heldBack);
  }

  private void releaseHeldBack() {
    if (heldBack != null) {
      sample(heldBack);
      heldBack = null;
    }
  }

  private void sample(CallRecord call) {
    window.add(call);
    lastCallEnd = Math.max(lastCallEnd, endMillis(call));
  }

  private void moveTo(CallRecord call) {
    closeWindow();
    windowEnd = endOfWindow(call);
  }

  private void closeWindow() {
    List<CallSample> calls = window.calls();
    window = new Sampler();
    if (!calls.isEmpty()) {
      monitor.addWindow(calls, Instant.ofEpochMilli(Math.min(lastCallEnd, windowEnd)));
    }
    lastCallEnd = Long.MIN_VALUE;
  }

  private boolean fits(CallRecord call) {
    long end = endMillis(call);
    return end < windowEnd && end + 2 * windowMillis >= windowEnd;
  }

  private double distance(CallRecord call) {
    return Math.abs((double) endMillis(call) - windowEnd);
  }

  private long endOfWindow(CallRecord call) {
    return (Math.floorDiv(endMillis(call), windowMillis) + 1) * windowMillis;
  }
}
