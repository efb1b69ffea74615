package io.llmlatency.stats;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Rule;
import io.llmlatency.internal.aggregation.Calls;
import io.llmlatency.internal.aggregation.Period;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Keeps a run's figures interval by interval, to be drawn over time. Intervals start at one second,
 * and double whenever more than 60 of them would hold calls. Thread-safe.
 */
public final class History implements Rule<List<Summary>> {
  private static final int MAX_INTERVALS = 60;

  private Map<Long, FigureTally> byStart = new TreeMap<>();
  private long widthMillis = 1_000;

  private History() {}

  /** Returns an empty history. */
  public static History create() {
    return new History();
  }

  @Override
  public synchronized void onCall(CallRecord call) {
    tallyAt(Calls.endMillis(call)).add(call);
    while (byStart.size() > MAX_INTERVALS) {
      Map<Long, FigureTally> narrow = byStart;
      byStart = new TreeMap<>();
      widthMillis *= 2;
      narrow.forEach((start, tally) -> tallyAt(start).addAll(tally));
    }
  }

  /** Returns the figures of each interval in which a call ended, oldest first. */
  @Override
  public synchronized List<Summary> snapshot() {
    List<Summary> summaries = new ArrayList<>();
    byStart.forEach(
        (start, tally) -> {
          FigureTally copy = new FigureTally();
          copy.addAll(tally);
          Instant from = Instant.ofEpochMilli(start);
          summaries.add(new Summary(copy, new Period(from, from.plusMillis(widthMillis))));
        });
    return List.copyOf(summaries);
  }

  private FigureTally tallyAt(long epochMillis) {
    long start = epochMillis - Math.floorMod(epochMillis, widthMillis);
    return byStart.computeIfAbsent(start, unused -> new FigureTally());
  }
}
