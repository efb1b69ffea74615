package io.llmlatency.cli.io;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.cli.io.Logs.Entry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Counts the calls in flight across the logs of several processes, each of which logged only its
 * own. Calls come in the order of their ends, so each is held until all that it met have come.
 */
final class FleetCounter {
  /** Beyond this, a very long call is counted only by those that start near its end. */
  private static final int MOST_HELD = 10_000;

  private final long longestNanos;
  private final Consumer<Entry<Evidence>> next;
  private final Queue<Held> byEnd = new ArrayDeque<>();
  private final Queue<Held> uncounted =
      new PriorityQueue<>(Comparator.comparingLong(call -> call.start));
  private final Queue<Held> inFlight =
      new PriorityQueue<>(Comparator.comparingLong(call -> call.end));
  private final Map<String, Integer> byEndpoint = new HashMap<>();
  private long logged;
  private long counted;

  private static final class Held {
    final Entry<Evidence> entry;
    final String endpoint;
    final long start;
    final long end;
    int others = -1;

    Held(Entry<Evidence> entry) {
      Evidence call = entry.call();
      this.entry = entry;
      this.endpoint =
          call.request().endpoint().orElseGet(() -> "model " + call.request().model().orElse(""));
      this.start = Logs.nanosAt(call, call.timeline().attemptStart().orElse(Duration.ZERO));
      this.end = Logs.nanosAt(call, call.timeline().end());
    }
  }

  /** Passes each call on to {@code next} once its count is known, in the same order. */
  FleetCounter(long longestNanos, Consumer<Entry<Evidence>> next) {
    this.longestNanos = longestNanos;
    this.next = next;
  }

  void add(Entry<Evidence> entry) {
    Held call = new Held(entry);
    byEnd.add(call);
    uncounted.add(call);
    while (!uncounted.isEmpty()
        && (uncounted.element().start < call.end - longestNanos || byEnd.size() > MOST_HELD)) {
      countNext();
    }
  }

  /** Passes on the last calls. */
  void finish() {
    while (!uncounted.isEmpty()) {
      countNext();
    }
  }

  private void countNext() {
    Held call = uncounted.remove();
    while (!inFlight.isEmpty() && inFlight.element().end <= call.start) {
      byEndpoint.computeIfPresent(inFlight.remove().endpoint, (name, n) -> n == 1 ? null : n - 1);
    }
    inFlight.add(call);
    call.others = byEndpoint.merge(call.endpoint, 1, Integer::sum) - 1;
    call.entry
        .call()
        .request()
        .inFlightAtStart()
        .ifPresent(
            own -> {
              logged += own;
              counted += call.others;
            });
    while (!byEnd.isEmpty() && byEnd.element().others >= 0) {
      next.accept(withCount(byEnd.remove()));
    }
  }

  /** One process's log stays as it is, so that it replays to the figures that the process had. */
  private Entry<Evidence> withCount(Held held) {
    Evidence call = held.entry.call();
    boolean isFleet = counted > 1.2 * logged + 10;
    if (!isFleet || held.others <= call.request().inFlightAtStart().orElse(Integer.MAX_VALUE)) {
      return held.entry;
    }
    CallRequest request = call.request().toBuilder().inFlightAtStart(held.others).build();
    return new Entry<>(
        held.entry.position(), new Evidence(request, call.timeline(), call.reply(), call.flags()));
  }
}
