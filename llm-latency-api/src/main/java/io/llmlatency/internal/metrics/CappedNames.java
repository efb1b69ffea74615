package io.llmlatency.internal.metrics;

import io.llmlatency.internal.BoundedMap;
import java.util.Objects;
import java.util.function.Function;

/** Admits a limited number of distinct names, so that series cannot grow with traffic. */
final class CappedNames {
  private final BoundedMap<String, String> known;

  CappedNames(int limit) {
    this.known = new BoundedMap<>(limit);
  }

  /** Returns the name, or {@link Labels.OTHER} if it came too late. */
  String admit(String name) {
    return Objects.requireNonNullElse(known.getOrCreate(name, Function.identity()), Labels.OTHER);
  }
}
