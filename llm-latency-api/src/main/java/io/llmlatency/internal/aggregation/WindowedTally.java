package io.llmlatency.internal.aggregation;

import io.llmlatency.call.CallRecord;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** One tally of all the calls in a window. Thread-safe. */
public final class WindowedTally<T extends Tally<T>> {
  private final Striped<Slices<T>> stripes;
  private final Supplier<T> factory;

  public WindowedTally(Window window, InstantSource clock, Supplier<T> factory) {
    this(window, clock, factory, bytes -> {});
  }

  /** Creates a tally that reports each change of its size in bytes. */
  WindowedTally(Window window, InstantSource clock, Supplier<T> factory, LongConsumer onGrowth) {
    this.stripes = new Striped<>(() -> new Slices<>(window, clock, factory, onGrowth));
    this.factory = factory;
  }

  /** Adds a call to the slice in which it ended, unless that has left the window. */
  public void add(CallRecord call) {
    update(Calls.endMillis(call), tally -> tally.add(call));
  }

  /** Changes the tally of the slice that holds a time, unless that has left the window. */
  public void update(long epochMillis, Consumer<T> change) {
    stripes.update(slices -> slices.updateAt(epochMillis, change));
  }

  /** Returns a new tally of all the calls in the window at {@code now}. */
  public T total(Instant now) {
    T total = factory.get();
    forEachSlice(now, total::addAll);
    return total;
  }

  void forEachSlice(Instant now, Consumer<T> action) {
    stripes.forEach(slices -> slices.forEachAt(now, action));
  }

  boolean hasCallsSince(long slice) {
    return stripes.map(slices -> slices.hasCallsSince(slice)).anyMatch(has -> has);
  }

  /** How many calls there have ever been. */
  long calls() {
    return stripes.map(Slices::updates).reduce(0L, Long::sum);
  }

  void moveTo(WindowedTally<T> other) {
    stripes.forEach(slices -> other.stripes.update(slices::moveTo));
  }
}
