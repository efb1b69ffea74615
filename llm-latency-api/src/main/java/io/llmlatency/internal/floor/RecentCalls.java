package io.llmlatency.internal.floor;

import java.util.ArrayList;
import java.util.List;

/** This client's latest calls to one endpoint, in the order of their ends. Not thread-safe. */
final class RecentCalls {
  private static final int KEPT = 768;

  private final List<Call> calls;

  /** The latest end of a call that is no longer kept. */
  private double forgottenUntil = Double.NEGATIVE_INFINITY;

  /** No kept call took longer. */
  private double longest;

  /** A call of any outcome. One that was not read against a floor has no tokens. */
  record Call(Sample.When when, Size size) {}

  RecentCalls() {
    this(new ArrayList<>());
  }

  private RecentCalls(List<Call> calls) {
    this.calls = calls;
  }

  RecentCalls copy() {
    RecentCalls copy = new RecentCalls(List.copyOf(calls));
    copy.forgottenUntil = forgottenUntil;
    copy.longest = longest;
    return copy;
  }

  void add(Sample.When when, Size size) {
    if (calls.size() == KEPT + KEPT / 4) {
      forgottenUntil = calls.get(KEPT / 4 - 1).when.end();
      calls.subList(0, KEPT / 4).clear();
      longest = calls.stream().mapToDouble(c -> c.when.end() - c.when.start()).max().orElse(0);
    }
    longest = Math.max(longest, when.end() - when.start());
    calls.add(new Call(when, size));
  }

  private List<Call> endingAfter(double moment) {
    int first = calls.size();
    while (first > 0 && calls.get(first - 1).when.end() > moment) {
      first--;
    }
    return calls.subList(first, calls.size());
  }

  /** Whether all the ended calls that ran beside one are still kept. */
  boolean knowsCompanyOf(Sample.When call) {
    return call.start() >= forgottenUntil;
  }

  /** Returns the calls that ran in a period, and some that ran soon after it. */
  List<Call> during(double from, double to) {
    return endingBetween(from, to + longest);
  }

  private List<Call> endingBetween(double from, double to) {
    List<Call> later = endingAfter(from);
    int count = 0;
    while (count < later.size() && later.get(count).when.end() < to) {
      count++;
    }
    return later.subList(0, count);
  }

  /** Returns the ends of other calls between a call's start and its first output, in order. */
  List<Call> endingDuring(Sample.When call) {
    return endingBetween(call.start(), Math.min(call.output(), call.end()));
  }

  /** Returns how many other calls ran beside one that has been added, on average. */
  double concurrency(Sample.When call) {
    double shared = 0;
    for (Call other : during(call.start(), call.end())) {
      double from = Math.max(other.when.start(), call.start());
      shared += Math.max(0, Math.min(other.when.end(), call.end()) - from);
    }
    // Calls that are still running are not here yet, and show only in the count at its start.
    return Math.max(shared / Math.max(1e-3, call.end() - call.start()) - 1, call.inFlight() / 2.0);
  }

  /** Returns how long the client had sent nothing before a call that is not yet added. */
  double idleBefore(Sample.When call) {
    if (call.inFlight() > 0) {
      return 0;
    }
    int before = calls.size() - endingAfter(call.start()).size() - 1;
    return before < 0 ? 0 : call.start() - calls.get(before).when.end();
  }
}
