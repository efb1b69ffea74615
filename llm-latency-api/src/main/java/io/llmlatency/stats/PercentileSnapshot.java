package io.llmlatency.stats;

import io.llmlatency.internal.aggregation.Period;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The figures of one window, which can be grouped in any way. Immutable. */
@SuppressWarnings("EnumOrdinal") // An index into arrays that stay in this process.
public final class PercentileSnapshot {
  private final Map<List<String>, FigureTally> tallies;
  private final Period period;

  /** Each key holds the value of every {@link Dimension}, in order. */
  PercentileSnapshot(Map<List<String>, FigureTally> tallies, Period period) {
    this.tallies = tallies;
    this.period = period;
  }

  /** Returns the figures of all calls together. */
  public Summary total() {
    return summary(tallies.values());
  }

  /** Returns a group for each combination of values that has calls, sorted by those values. */
  public List<Group> by(Dimension... dimensions) {
    Comparator<List<String>> order = Comparator.comparing(unused -> 0);
    for (Dimension dimension : dimensions) {
      order = order.thenComparing(key -> key.get(dimension.ordinal()), dimension.order());
    }
    Map<List<String>, List<FigureTally>> alike = new TreeMap<>(order);
    tallies.forEach(
        (key, tally) -> alike.computeIfAbsent(key, unused -> new ArrayList<>()).add(tally));
    return alike.entrySet().stream()
        .map(group -> new Group(values(group.getKey(), dimensions), summary(group.getValue())))
        .toList();
  }

  /** Returns the {@link #total} in a line. */
  @Override
  public String toString() {
    return total().toString();
  }

  private static Map<Dimension, String> values(List<String> key, Dimension... dimensions) {
    Map<Dimension, String> values = new LinkedHashMap<>();
    for (Dimension dimension : dimensions) {
      values.put(dimension, key.get(dimension.ordinal()));
    }
    return values;
  }

  private Summary summary(Collection<FigureTally> parts) {
    FigureTally sum = new FigureTally();
    parts.forEach(sum::addAll);
    return new Summary(sum, period);
  }
}
