package io.llmlatency.internal.aggregation;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRecord;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * Tallies by key over a window, within a number of keys and of bytes. No call is lost to either
 * limit: one that finds no room goes to the overflow key, and so do all the calls of the least used
 * keys when the others have grown too large. Thread-safe.
 */
public final class KeyedWindow<K, T extends Tally<T>> {
  /**
   * Shares of the memory limit. The size is measured late, so eviction starts before it is reached.
   */
  private static final double EVICT_ABOVE = 0.85;

  private static final double EVICT_DOWN_TO = 0.75;

  private final Map<K, WindowedTally<T>> entries = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();
  private final ReentrantLock keysLock = new ReentrantLock();
  private final WindowedTally<T> overflow;
  private final K overflowKey;
  private final Limits limits;
  private final Window window;
  private final InstantSource clock;
  private final Supplier<T> factory;
  private volatile long lastEvictionSlice = Long.MIN_VALUE;

  /** How many keys and how much of the heap a window may take. */
  public record Limits(int keys, long bytes) {}

  public KeyedWindow(
      K overflowKey, Limits limits, Window window, InstantSource clock, Supplier<T> factory) {
    this.overflowKey = overflowKey;
    this.limits = limits;
    this.window = window;
    this.clock = clock;
    this.factory = factory;
    this.overflow = newEntry();
  }

  /** Adds a call to the slice in which it ended, unless that has left the window. */
  public void add(K key, CallRecord call) {
    WindowedTally<T> known = entries.get(key);
    WindowedTally<T> entry = known != null ? known : admit(key, Calls.endMillis(call));
    entry.add(call);
    if (entry != overflow && entry != entries.get(key)) {
      entry.moveTo(overflow); // It was evicted meanwhile.
    }
    if (bytes.get() > limits.bytes() * EVICT_ABOVE && !entries.isEmpty()) {
      withKeysLocked(this::evictLeastUsed);
    }
  }

  /** Returns a new tally for each key that has calls in the window at {@code now}. */
  public Map<K, T> read(Instant now) {
    Map<K, T> tallies = new HashMap<>();
    forEachSlice(
        now, (key, slice) -> tallies.computeIfAbsent(key, unused -> factory.get()).addAll(slice));
    return tallies;
  }

  /** Returns a new tally of all the calls in the window at {@code now}. */
  public T total(Instant now) {
    T total = factory.get();
    forEachSlice(now, (key, slice) -> total.addAll(slice));
    return total;
  }

  private void forEachSlice(Instant now, BiConsumer<K, T> action) {
    BiConsumer<K, WindowedTally<T>> read =
        (key, entry) -> entry.forEachSlice(now, slice -> action.accept(key, slice));
    withKeysLocked(
        () -> {
          entries.forEach(read);
          read.accept(overflowKey, overflow);
        });
  }

  private WindowedTally<T> admit(K key, long epochMillis) {
    // A call that is dated in the future must not make every other key look idle.
    long slice = window.sliceAt(Math.min(epochMillis, clock.millis()));
    if (hasRoom() || slice != lastEvictionSlice) {
      withKeysLocked(
          () -> {
            if (!hasRoom()) {
              evictIdle(slice);
            }
            if (hasRoom()) {
              entries.computeIfAbsent(key, unused -> newEntry());
            }
          });
    }
    return entries.getOrDefault(key, overflow);
  }

  private void withKeysLocked(Runnable action) {
    keysLock.lock();
    try {
      action.run();
    } finally {
      keysLock.unlock();
    }
  }

  /** Half of the memory is kept for the keys that are already here to grow into. */
  private boolean hasRoom() {
    return entries.size() < limits.keys() && bytes.get() < limits.bytes() / 2;
  }

  private void evictIdle(long slice) {
    lastEvictionSlice = slice;
    entries.forEach(
        (key, entry) -> {
          if (!entry.hasCallsSince(slice - window.slices() + 1)) {
            evict(key);
          }
        });
  }

  private void evictLeastUsed() {
    Map<K, Long> calls = new HashMap<>();
    entries.forEach((key, entry) -> calls.put(key, entry.calls()));
    List<Map.Entry<K, Long>> leastUsedFirst = new ArrayList<>(calls.entrySet());
    leastUsedFirst.sort(Map.Entry.comparingByValue());
    for (Map.Entry<K, Long> entry : leastUsedFirst) {
      if (bytes.get() > limits.bytes() * EVICT_DOWN_TO) {
        evict(entry.getKey());
      }
    }
  }

  private void evict(K key) {
    requireNonNull(entries.remove(key)).moveTo(overflow);
  }

  private WindowedTally<T> newEntry() {
    return new WindowedTally<>(window, clock, factory, bytes::addAndGet);
  }
}
