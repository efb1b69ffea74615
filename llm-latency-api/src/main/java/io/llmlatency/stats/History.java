package io.llmlatency.stats;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.aggregation.Calls;
import io.llmlatency.internal.aggregation.Period;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Keeps a run's figures interval by interval, to be drawn over time. Intervals start at one second,
 * and lengthen whenever more than 60 of them would hold calls. Thread-safe.
 */
public final class History implements CallListener {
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
    widenToFit(MAX_INTERVALS);
  }

  /** Returns the figures of each interval in which a call ended, oldest first. */
  public List<Summary> snapshot() {
    return snapshot(MAX_INTERVALS);
  }

  /** Returns the same, in intervals so long that there are at most so many, or two. */
  public synchronized List<Summary> snapshot(int maxIntervals) {
    History copy = new History();
    copy.widthMillis = widthMillis;
    byStart.forEach((start, tally) -> copy.tallyAt(start).addAll(tally));
    copy.widenToFit(Math.max(2, maxIntervals));
    List<Summary> summaries = new ArrayList<>();
    copy.byStart.forEach(
        (start, tally) -> {
          Instant from = Instant.ofEpochMilli(start);
          summaries.add(new Summary(tally, new Period(from, from.plusMillis(copy.widthMillis))));
        });
    return List.copyOf(summaries);
  }

  private void widenToFit(int intervals) {
    while (byStart.size() > intervals) {
      Map<Long, FigureTally> narrow = byStart;
      byStart = new TreeMap<>();
      // By way of 5 s and 15 s, so that longer intervals start on whole minutes.
      widthMillis *= widthMillis == 1_000 ? 5 : widthMillis == 5_000 ? 3 : 2;
      narrow.forEach((start, tally) -> byStart.merge(startOf(start), tally, History::combine));
    }
  }

  private static FigureTally combine(FigureTally earlier, FigureTally later) {
    earlier.addAll(later);
    return earlier;
  }

  private FigureTally tallyAt(long epochMillis) {
    return byStart.computeIfAbsent(startOf(epochMillis), unused -> new FigureTally());
  }

  private long startOf(long epochMillis) {
    return epochMillis - Math.floorMod(epochMillis, widthMillis);
  }
}
