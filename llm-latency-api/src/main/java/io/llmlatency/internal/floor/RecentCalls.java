package io.llmlatency.internal.floor;

import java.util.ArrayList;
import java.util.List;

/** This client's latest calls to one endpoint, in the order of their ends. Not thread-safe. */
final class RecentCalls {
  private static final int KEPT = 768;

  private final List<Call> calls;

  /** A call of any outcome. One that was not read against a floor has no tokens. */
  record Call(Sample.When when, Size size) {}

  RecentCalls() {
    this(new ArrayList<>());
  }

  private RecentCalls(List<Call> calls) {
    this.calls = calls;
  }

  RecentCalls copy() {
    return new RecentCalls(List.copyOf(calls));
  }

  void add(Sample.When when, Size size) {
    if (calls.size() == KEPT + KEPT / 4) {
      calls.subList(0, KEPT / 4).clear();
    }
    calls.add(new Call(when, size));
  }

  List<Call> endingAfter(double moment) {
    int first = calls.size();
    while (first > 0 && calls.get(first - 1).when.end() > moment) {
      first--;
    }
    return calls.subList(first, calls.size());
  }

  /** Returns the ends of other calls between a call's start and its first output, in order. */
  List<Call> endingDuring(Sample.When call) {
    List<Call> later = endingAfter(call.start());
    int count = 0;
    while (count < later.size()
        && later.get(count).when.end() < Math.min(call.output(), call.end())) {
      count++;
    }
    return later.subList(0, count);
  }

  /** Returns how many other calls ran beside one that has been added, on average. */
  double concurrency(Sample.When call) {
    double shared = 0;
    for (Call other : endingAfter(call.start())) {
      double from = Math.max(other.when.start(), call.start());
      shared += Math.max(0, Math.min(other.when.end(), call.end()) - from);
    }
    // Calls that are still running are not here yet, and show only in the count at its start.
    return Math.max(shared / Math.max(1e-3, call.end() - call.start()) - 1, call.inFlight() / 2.0);
  }

  /** Returns how long the client had sent nothing before a call that is not yet added. */
  double idleBefore(Sample.When call) {
    int before = calls.size() - endingAfter(call.start()).size() - 1;
    return before < 0 || call.inFlight() > 0 ? 0 : call.start() - calls.get(before).when.end();
  }
}
