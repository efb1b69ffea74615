package io.llmlatency.metrics;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lets the first so many distinct names through, so that series cannot grow with traffic. */
final class CappedNames {
  private final Set<String> known = ConcurrentHashMap.newKeySet();
  private final int limit;

  CappedNames(int limit) {
    this.limit = limit;
  }

  /** Returns the name, or {@link Labels.OTHER} if it came too late. */
  String admit(String name) {
    return known.contains(name) || (known.size() < limit && add(name)) ? name : Labels.OTHER;
  }

  private synchronized boolean add(String name) {
    if (known.size() < limit) {
      known.add(name);
    }
    return known.contains(name);
  }
}
