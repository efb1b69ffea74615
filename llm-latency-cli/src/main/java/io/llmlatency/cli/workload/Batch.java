package io.llmlatency.cli.workload;

import java.time.Duration;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Calls that are made under one load, and all end before the next batch begins.
 *
 * @param scenario the calls' scenario
 * @param concurrency the most calls that may run at once
 * @param size the number of calls, unless the time runs out first
 * @param requests the request at each position, made only when it is needed
 * @param dueNanos when each call falls due, from the start; null in a closed loop
 * @param timeLimit how long a closed loop goes on starting calls, if that is limited
 */
public record Batch(
    String scenario,
    int concurrency,
    int size,
    IntFunction<RequestTemplate> requests,
    @Nullable IntToLongFunction dueNanos,
    @Nullable Duration timeLimit) {

  static Batch oneByOne(String scenario, int size, IntFunction<RequestTemplate> requests) {
    return new Batch(scenario, 1, size, requests, null, null);
  }

  /**
   * Returns a batch whose calls, in an open loop, fall due at times that the seed fixes.
   *
   * <p>Given their number, Poisson arrivals are uniform over the period. Drawing them so keeps a
   * short run at the stated rate, which summed random gaps would miss by 20% at 25 calls.
   */
  static Batch of(
      String scenario,
      Load load,
      int size,
      IntFunction<RequestTemplate> requests,
      Limits limits,
      long seed) {
    if (!load.isOpen()) {
      return new Batch(scenario, (int) load.level(), size, requests, null, limits.duration());
    }
    double periodNanos = size / load.level() * 1e9;
    double[] due = new Random(seed + scenario.hashCode()).doubles(size).sorted().toArray();
    return new Batch(
        scenario, limits.inFlight(), size, requests, i -> (long) (due[i] * periodNanos), null);
  }

  /** Returns one of several equal parts, under another scenario. Its time starts anew. */
  Batch part(int index, int parts, String partScenario) {
    int from = (int) ((long) size * index / parts);
    int to = (int) ((long) size * (index + 1) / parts);
    IntToLongFunction due = dueNanos;
    long start = due == null || from == 0 ? 0 : due.applyAsLong(from - 1);
    return new Batch(
        partScenario,
        concurrency,
        to - from,
        i -> requests.apply(from + i),
        due == null ? null : i -> due.applyAsLong(from + i) - start,
        timeLimit == null ? null : timeLimit.dividedBy(parts));
  }
}
