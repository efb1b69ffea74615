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
 * @param load the load
 * @param size the number of calls, unless the time runs out first
 * @param requests the request at each position, made only when it is needed
 * @param dueNanos when each call falls due, from the start; null in a closed loop
 * @param timeLimit how long a closed loop goes on starting calls, if that is limited
 */
public record Batch(
    String scenario,
    Load load,
    int size,
    IntFunction<RequestTemplate> requests,
    @Nullable IntToLongFunction dueNanos,
    @Nullable Duration timeLimit) {

  static Batch oneByOne(String scenario, int size, IntFunction<RequestTemplate> requests) {
    return new Batch(scenario, new Load.Closed(1), size, requests, null, null);
  }

  /** Returns a batch whose calls, in an open loop, fall due at times that the seed fixes. */
  static Batch of(
      String scenario,
      Load load,
      int size,
      IntFunction<RequestTemplate> requests,
      StepLength length,
      long seed) {
    if (load instanceof Load.Open open) {
      long[] due = open.schedule(size, new Random(seed + scenario.hashCode()));
      return new Batch(scenario, load, size, requests, i -> due[i], null);
    }
    return new Batch(scenario, load, size, requests, null, length.duration());
  }

  /** Returns one of several equal parts, under another scenario. Its time starts anew. */
  Batch part(int index, int parts, String partScenario) {
    int from = (int) ((long) size * index / parts);
    int to = (int) ((long) size * (index + 1) / parts);
    IntToLongFunction due = dueNanos;
    long start = due == null || from == 0 ? 0 : due.applyAsLong(from - 1);
    return new Batch(
        partScenario,
        load,
        to - from,
        i -> requests.apply(from + i),
        due == null ? null : i -> due.applyAsLong(from + i) - start,
        timeLimit == null ? null : timeLimit.dividedBy(parts));
  }
}
