package io.llmlatency.internal.recording;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The turns that have made a call or given out their handle, and have not ended. Thread-safe. */
final class OpenTurns {
  /** Beyond this, the oldest is taken to have been dropped unclosed. */
  private static final int MAX_OPEN = 10_000;

  private final Map<String, OpenTurn> oldestFirst = new LinkedHashMap<>();

  synchronized void add(String id, OpenTurn turn) {
    oldestFirst.put(id, turn);
  }

  synchronized void remove(String id) {
    oldestFirst.remove(id);
  }

  synchronized @Nullable OpenTurn get(String id) {
    return oldestFirst.get(id);
  }

  void abandonExcess() {
    OpenTurn oldest;
    synchronized (this) {
      if (oldestFirst.size() <= MAX_OPEN) {
        return;
      }
      oldest = oldestFirst.values().iterator().next();
    }
    oldest.abandon();
  }

  void abandonAll() {
    List<OpenTurn> all;
    synchronized (this) {
      all = List.copyOf(oldestFirst.values());
    }
    all.forEach(OpenTurn::abandon);
  }
}
