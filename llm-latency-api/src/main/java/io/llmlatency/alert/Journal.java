package io.llmlatency.alert;

import io.llmlatency.internal.RuleContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Remembers alerts and workload changes, and tells the user of them in order. Thread-safe. */
final class Journal {
  private static final int MAX_CLEARED = 1_000;

  final Book<Alert> alerts;
  final Book<WorkloadChange> changes;

  private final Queue<Runnable> undelivered = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean delivering = new AtomicBoolean();
  private final RuleContext context;
  private final LongAdder judgedWindows = new LongAdder();

  Journal(
      RuleContext context, List<Consumer<Alert>> onAlert, List<Consumer<WorkloadChange>> onChange) {
    this.context = context;
    this.alerts = new Book<>(onAlert, Alert::isActive);
    this.changes = new Book<>(onChange, WorkloadChange::isActive);
  }

  void windowJudged() {
    judgedWindows.increment();
  }

  /** Runs the user's callbacks, one at a time. The caller holds no lock. */
  void deliver() {
    while (!undelivered.isEmpty() && delivering.compareAndSet(false, true)) {
      for (Runnable event = undelivered.poll(); event != null; event = undelivered.poll()) {
        event.run();
      }
      delivering.set(false);
    }
  }

  AlertSnapshot snapshot(long unwatchedCalls) {
    return new AlertSnapshot(
        alerts.entries(), changes.entries(), judgedWindows.sum(), unwatchedCalls);
  }

  /** The entries of one kind. */
  final class Book<T> {
    private final List<T> entries = new ArrayList<>();
    private final List<Consumer<T>> callbacks;
    private final Predicate<T> isActive;
    private int cleared;

    private Book(List<Consumer<T>> callbacks, Predicate<T> isActive) {
      this.callbacks = List.copyOf(callbacks);
      this.isActive = isActive;
    }

    synchronized void started(T entry) {
      entries.add(entry);
      announce(entry);
    }

    synchronized void cleared(T active, T over) {
      entries.set(entries.lastIndexOf(active), over);
      if (cleared < MAX_CLEARED) {
        cleared++;
      } else {
        entries.stream().filter(isActive.negate()).findFirst().ifPresent(entries::remove);
      }
      announce(over);
    }

    private synchronized List<T> entries() {
      return List.copyOf(entries);
    }

    private void announce(T entry) {
      undelivered.add(() -> context.runCallbacks(callbacks, callback -> callback.accept(entry)));
    }
  }
}
