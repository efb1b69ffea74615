package io.llmlatency.cli.workload;

import java.math.BigDecimal;
import java.util.Random;

/** How hard a server is driven. */
public sealed interface Load {
  /** The most calls that may run at once. */
  int concurrency();

  /** Returns the number in the label, by which loads of one kind are ordered. */
  double level();

  /** Returns the load in words, such as {@code 4 at once} or {@code 2.5/s}. */
  String label();

  /** A closed loop: each call waits for an earlier one to end. */
  record Closed(int concurrency) implements Load {
    @Override
    public double level() {
      return concurrency;
    }

    @Override
    public String label() {
      return concurrency + " at once";
    }
  }

  /** An open loop: calls fall due at random, however the server is doing. */
  record Open(double perSecond, int concurrency) implements Load {
    /** Each running call holds a thread. */
    public static final int DEFAULT_CONCURRENCY = 1_000;

    @Override
    public double level() {
      return perSecond;
    }

    @Override
    public String label() {
      return BigDecimal.valueOf(perSecond).stripTrailingZeros().toPlainString() + "/s";
    }

    /**
     * Returns when each call falls due, in nanoseconds from the start.
     *
     * <p>Given their number, Poisson arrivals are uniform over the period. Drawing them so keeps a
     * short run at the stated rate, which summed random gaps would miss by 20% at 25 calls.
     */
    public long[] schedule(int calls, Random random) {
      double periodNanos = calls / perSecond * 1e9;
      return random.doubles(calls).sorted().mapToLong(at -> (long) (at * periodNanos)).toArray();
    }
  }
}
