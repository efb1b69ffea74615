package io.llmlatency.internal;

import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * State by a key that callers or servers choose, such as a scenario or an endpoint. A full map
 * drops its idle entries for a new key, and refuses the key if there are none. Thread-safe, and
 * finding a known key takes no lock.
 */
public final class BoundedMap<K, V> {
  private final Map<K, V> entries = new ConcurrentHashMap<>();
  private final int capacity;
  private final @Nullable Predicate<V> isIdle;

  /** Creates a map that keeps its first keys forever. */
  public BoundedMap(int capacity) {
    this(capacity, null);
  }

  public BoundedMap(int capacity, @Nullable Predicate<V> isIdle) {
    this.capacity = capacity;
    this.isIdle = isIdle;
  }

  /** Returns the key's value, which is created if need be, or null if there is no room for it. */
  public @Nullable V getOrCreate(K key, Function<K, V> factory) {
    return getOrCreate(key, factory, isIdle);
  }

  /** Returns the same, for a map in which what is idle depends on the caller's moment. */
  public @Nullable V getOrCreate(K key, Function<K, V> factory, @Nullable Predicate<V> isIdle) {
    V known = entries.get(key);
    if (known != null) {
      return known;
    }
    if (isIdle != null && entries.size() >= capacity) {
      entries.values().removeIf(isIdle);
    }
    return entries.size() < capacity ? addIfRoom(key, factory) : entries.get(key);
  }

  /** As {@link #getOrCreate}, even beyond the capacity: for keys that are bounded otherwise. */
  public V reserve(K key, Function<K, V> factory) {
    return entries.computeIfAbsent(key, factory);
  }

  /** Returns a live view, which cannot be changed. */
  public Map<K, V> asMap() {
    return Collections.unmodifiableMap(entries);
  }

  private synchronized @Nullable V addIfRoom(K key, Function<K, V> factory) {
    return entries.size() < capacity ? entries.computeIfAbsent(key, factory) : entries.get(key);
  }
}
