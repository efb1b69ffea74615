package io.llmlatency.internal.aggregation;

import static java.util.Objects.requireNonNull;

import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.time.Instant;

/** How far back figures reach. A sliding window moves in steps of a fifth of its length. */
public final class Window {
  /** One slice that holds every call. */
  public static final Window WHOLE_RUN = new Window(1, 0);

  private static final int STEPS = 5;

  private final int slices;
  private final long sliceMillis;

  private Window(int slices, long sliceMillis) {
    this.slices = slices;
    this.sliceMillis = sliceMillis;
  }

  /** Returns a window of full slices that add up to {@code length}, and the one being filled. */
  public static Window sliding(Duration length) {
    return new Window(STEPS + 1, checkedMillis(length) / STEPS);
  }

  /** Refuses a length that no window can have. */
  public static long checkedMillis(Duration length) {
    if (!Durations.atLeast(requireNonNull(length, "window"), Duration.ofMillis(100))
        || length.toDays() > 366) {
      throw new IllegalArgumentException("window must be from 100 ms to a year, but is " + length);
    }
    return length.toMillis();
  }

  /** The time that calls took up, as far as it lies in the window that ends {@code now}. */
  public Period period(TimeSpan calls, Instant now) {
    if (calls.isEmpty()) {
      return new Period(now, now);
    }
    Period taken = calls.period();
    return new Period(
        taken.from().isAfter(start(now)) ? taken.from() : start(now),
        slices == 1 || taken.to().isAfter(now) ? taken.to() : now);
  }

  /** The start of the window that ends {@code now}. */
  public Instant start(Instant now) {
    return slices == 1 ? Instant.MIN : Instant.ofEpochMilli(oldestSlice(now) * sliceMillis);
  }

  int slices() {
    return slices;
  }

  long sliceAt(long epochMillis) {
    return slices == 1 ? 0 : Math.floorDiv(epochMillis, sliceMillis);
  }

  long oldestSlice(Instant now) {
    return sliceAt(now.toEpochMilli()) - slices + 1;
  }
}
