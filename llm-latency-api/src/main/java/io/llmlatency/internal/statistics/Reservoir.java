package io.llmlatency.internal.statistics;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A uniform random sample of bounded size, the same in every replay. Not thread-safe. */
public final class Reservoir<T> {
  private final List<T> items = new ArrayList<>();
  private final int size;
  private long seen;

  public Reservoir(int size) {
    this.size = size;
  }

  public Reservoir<T> copy() {
    Reservoir<T> copy = new Reservoir<>(size);
    copy.items.addAll(items);
    copy.seen = seen;
    return copy;
  }

  /** Offers an item, which is made only if it is kept. */
  public void add(Supplier<T> item) {
    if (++seen <= size) {
      items.add(item.get());
      return;
    }
    long place = new SplittableRandom(seen).nextLong(seen);
    if (place < size) {
      items.set((int) place, item.get());
    }
  }

  public Stream<T> stream() {
    return items.stream();
  }
}
