package io.llmlatency.stats;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Rule;
import io.llmlatency.internal.aggregation.Calls;
import io.llmlatency.internal.aggregation.Period;
import io.llmlatency.internal.aggregation.Striped;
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

  private final Striped<Intervals> stripes = new Striped<>(Intervals::new);

  private History() {}

  /** Returns an empty history. */
  public static History create() {
    return new History();
  }

  @Override
  public void onCall(CallRecord call) {
    stripes.update(intervals -> intervals.add(call));
  }

  /** Returns the figures of each interval in which a call ended, oldest first. */
  @Override
  public List<Summary> snapshot() {
    Intervals all = new Intervals();
    stripes.forEach(all::addAll);
    return all.summaries();
  }

  private static final class Intervals {
    private Map<Long, FigureTally> byStart = new TreeMap<>();
    private long widthMillis = 1_000;

    void add(CallRecord call) {
      tallyAt(Calls.endMillis(call)).add(call);
      widenTo(widthMillis);
    }

    void addAll(Intervals other) {
      widenTo(other.widthMillis);
      other.byStart.forEach((start, tally) -> tallyAt(start).addAll(tally));
      widenTo(widthMillis);
    }

    List<Summary> summaries() {
      List<Summary> summaries = new ArrayList<>();
      byStart.forEach(
          (start, tally) -> {
            Instant from = Instant.ofEpochMilli(start);
            summaries.add(new Summary(tally, new Period(from, from.plusMillis(widthMillis))));
          });
      return List.copyOf(summaries);
    }

    private void widenTo(long leastMillis) {
      while (widthMillis < leastMillis || byStart.size() > MAX_INTERVALS) {
        Map<Long, FigureTally> narrow = byStart;
        byStart = new TreeMap<>();
        widthMillis *= 2;
        narrow.forEach((start, tally) -> byStart.merge(startAt(start), tally, Intervals::sum));
      }
    }

    private static FigureTally sum(FigureTally first, FigureTally second) {
      first.addAll(second);
      return first;
    }

    private FigureTally tallyAt(long epochMillis) {
      return byStart.computeIfAbsent(startAt(epochMillis), unused -> new FigureTally());
    }

    private long startAt(long epochMillis) {
      return epochMillis - Math.floorMod(epochMillis, widthMillis);
    }
  }
}
