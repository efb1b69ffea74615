package io.llmlatency.alert;

import io.llmlatency.internal.RuleContext;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Remembers alerts and workload changes, and tells the user of them in order. Thread-safe. */
final class EventLog {
  private static final int MAX_CLEARED = 1_000;

  private final Map<TrendEvent, TrendEvent> latest = new LinkedHashMap<>();
  private final Queue<TrendEvent> undelivered = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean delivering = new AtomicBoolean();
  private final RuleContext context;
  private final List<Consumer<Alert>> onAlert;
  private final List<Consumer<WorkloadChange>> onChange;
  private int cleared;

  EventLog(
      RuleContext context, List<Consumer<Alert>> onAlert, List<Consumer<WorkloadChange>> onChange) {
    this.context = context;
    this.onAlert = List.copyOf(onAlert);
    this.onChange = List.copyOf(onChange);
  }

  synchronized void add(TrendEvent event) {
    latest.put(key(event), event);
    undelivered.add(event);
    if (!event.isActive() && ++cleared > MAX_CLEARED) {
      cleared--;
      latest.values().stream()
          .filter(each -> !each.isActive())
          .findFirst()
          .map(EventLog::key)
          .ifPresent(latest::remove);
    }
  }

  /**
   * Returns the entries as they would be after a preview's events. The preview alone says which are
   * active, since a window may have closed after it was taken.
   */
  synchronized List<TrendEvent> with(List<TrendEvent> pending, List<TrendEvent> active) {
    Map<TrendEvent, TrendEvent> all = new LinkedHashMap<>(latest);
    Stream.concat(pending.stream(), active.stream()).forEach(event -> all.put(key(event), event));
    return all.values().stream().filter(each -> !each.isActive() || active.contains(each)).toList();
  }

  /** Runs the user's callbacks, one at a time. The caller holds no lock. */
  void deliver() {
    while (!undelivered.isEmpty() && delivering.compareAndSet(false, true)) {
      for (TrendEvent event = undelivered.poll(); event != null; event = undelivered.poll()) {
        if (event instanceof Alert alert) {
          context.runCallbacks(onAlert, callback -> callback.accept(alert));
        } else if (event instanceof WorkloadChange change) {
          context.runCallbacks(onChange, callback -> callback.accept(change));
        }
      }
      delivering.set(false);
    }
  }

  /** What the start and the end of one alert have in common. */
  private static TrendEvent key(TrendEvent event) {
    return TrendEvent.cleared(event, Instant.EPOCH);
  }
}
