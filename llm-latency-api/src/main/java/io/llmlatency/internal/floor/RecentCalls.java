package io.llmlatency.internal.floor;

import java.util.Arrays;

/** When this client's latest calls to one endpoint began and ended. Thread-safe. */
final class RecentCalls {
  private static final int KEPT = 512;

  private final double[] starts = new double[KEPT];
  private final double[] ends = new double[KEPT];
  private long count;

  synchronized void add(double start, double end) {
    starts[index(count)] = start;
    ends[index(count++)] = end;
  }

  /** Returns the ends of other calls between a call's start and its first output, in order. */
  synchronized double[] endsDuring(Sample.When call) {
    long from = firstEndingAfter(call.start());
    long to = from;
    while (to < count && ends[index(to)] < Math.min(call.output(), call.end())) {
      to++;
    }
    double[] during = new double[(int) (to - from)];
    Arrays.setAll(during, i -> ends[index(from + i)]);
    return during;
  }

  /** Returns how many other calls ran beside one that has been added, on average. */
  synchronized double concurrency(Sample.When call) {
    double shared = 0;
    for (long i = firstEndingAfter(call.start()); i < count; i++) {
      double from = Math.max(starts[index(i)], call.start());
      shared += Math.max(0, Math.min(ends[index(i)], call.end()) - from);
    }
    // Calls that are still running are not here yet, and show only in the count at its start.
    return Math.max(shared / Math.max(1e-3, call.end() - call.start()) - 1, call.inFlight() / 2.0);
  }

  private long firstEndingAfter(double moment) {
    long first = count;
    while (first > Math.max(0, count - KEPT) && ends[index(first - 1)] > moment) {
      first--;
    }
    return first;
  }

  private static int index(long number) {
    return (int) (number % KEPT);
  }
}
