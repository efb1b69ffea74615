package io.llmlatency.internal.aggregation;

import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A ring of tallies, one for each slice of a window. Not thread-safe. */
final class Slices<T extends Tally<T>> {
  /** Measuring the size walks every histogram, so it is done once in this many calls. */
  private static final int MEASURE_EVERY = 64;

  private final Window window;
  private final InstantSource clock;
  private final Supplier<T> factory;
  private final LongConsumer onGrowth;
  private final List<@Nullable Slice<T>> ring;
  private long updates;
  private long bytes;

  private record Slice<T>(long number, T tally) {}

  Slices(Window window, InstantSource clock, Supplier<T> factory, LongConsumer onGrowth) {
    this.onGrowth = onGrowth;
    this.window = window;
    this.clock = clock;
    this.factory = factory;
    this.ring = new ArrayList<>(Collections.nCopies(window.slices(), null));
  }

  /** Changes the tally of the slice that holds a time, unless the window has left that behind. */
  void updateAt(long epochMillis, Consumer<T> change) {
    update(window.sliceAt(epochMillis), change);
  }

  /** Passes on the tally of each slice that is in the window at {@code now}. */
  void forEachAt(Instant now, Consumer<T> action) {
    for (Slice<T> slice : ring) {
      if (slice != null
          && slice.number() >= window.oldestSlice(now)
          && !isInTheFuture(slice, now)) {
        action.accept(slice.tally());
      }
    }
  }

  void moveTo(Slices<T> other) {
    for (Slice<T> slice : ring) {
      if (slice != null) {
        other.update(slice.number(), tally -> tally.addAll(slice.tally()));
      }
    }
    other.measure();
    Collections.fill(ring, null);
    measure();
  }

  long updates() {
    return updates;
  }

  boolean hasCallsSince(long oldestSlice) {
    return ring.stream().anyMatch(slice -> slice != null && slice.number() >= oldestSlice);
  }

  private void update(long number, Consumer<T> change) {
    int slot = Math.floorMod(number, ring.size());
    Slice<T> slice = ring.get(slot);
    boolean isNew =
        slice == null
            || slice.number() < number
            || (slice.number() > number && isInTheFuture(slice, clock.instant()));
    if (slice == null || isNew) {
      slice = new Slice<>(number, factory.get());
      ring.set(slot, slice);
    }
    if (slice.number() == number) {
      change.accept(slice.tally());
    }
    if (++updates % MEASURE_EVERY == 0 || isNew) {
      measure();
    }
  }

  private void measure() {
    long before = bytes;
    bytes = 0;
    for (Slice<T> slice : ring) {
      bytes += slice == null ? 0 : slice.tally().bytes();
    }
    if (bytes != before) {
      onGrowth.accept(bytes - before);
    }
  }

  /** True after the wall clock was set back. Such a slice must not be read or block its slot. */
  private boolean isInTheFuture(Slice<T> slice, Instant now) {
    return slice.number() > window.sliceAt(now.toEpochMilli()) + 1;
  }
}
