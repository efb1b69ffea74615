package io.llmlatency.cli.io;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.cli.io.Logs.Entry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Counts the calls in flight across the logs of several processes, each of which logged only its
 * own. Calls come in the order of their ends, so each is held until all that it met have come.
 */
final class FleetCounter {
  /** Beyond this, a very long call is counted only by those that start near its end. */
  private static final int MOST_HELD = 10_000;

  private final Duration longestCall;
  private final Queue<Held> byEnd = new ArrayDeque<>();
  private final Queue<Held> uncounted =
      new PriorityQueue<>(Comparator.comparing(call -> call.start));
  private final Queue<Held> inFlight = new PriorityQueue<>(Comparator.comparing(call -> call.end));
  private final Map<String, Integer> byEndpoint = new HashMap<>();
  private long logged;
  private long counted;

  private static final class Held {
    final Entry<Evidence> entry;
    final String endpoint;
    final Instant start;
    final Instant end;
    int others = -1;

    Held(Entry<Evidence> entry) {
      Evidence call = entry.call();
      Instant began = call.request().startedAt();
      this.entry = entry;
      this.endpoint =
          call.request().endpoint().orElseGet(() -> "model " + call.request().model().orElse(""));
      this.start = began.plus(call.timeline().attemptStart().orElse(Duration.ZERO));
      this.end = began.plus(call.timeline().end());
    }
  }

  FleetCounter(Duration longestCall) {
    this.longestCall = longestCall;
  }

  /** Takes some calls, and returns the earlier ones whose count is now known, in the same order. */
  List<Entry<Evidence>> next(List<Entry<Evidence>> batch) {
    List<Entry<Evidence>> done = new ArrayList<>();
    for (Entry<Evidence> entry : batch) {
      Held call = new Held(entry);
      byEnd.add(call);
      uncounted.add(call);
      Instant known = call.end.minus(longestCall);
      while (!uncounted.isEmpty()
          && (uncounted.element().start.isBefore(known) || byEnd.size() > MOST_HELD)) {
        countNext(done);
      }
    }
    return done;
  }

  List<Entry<Evidence>> rest() {
    List<Entry<Evidence>> done = new ArrayList<>();
    while (!uncounted.isEmpty()) {
      countNext(done);
    }
    return done;
  }

  private void countNext(List<Entry<Evidence>> done) {
    Held call = uncounted.remove();
    while (!inFlight.isEmpty() && !inFlight.element().end.isAfter(call.start)) {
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
      done.add(withCount(byEnd.remove()));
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
