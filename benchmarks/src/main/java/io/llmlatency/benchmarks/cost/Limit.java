package io.llmlatency.benchmarks.cost;

import java.util.Locale;

/**
 * A measured figure, and the bound that it must keep.
 *
 * @param aim where the figure should be one day
 * @param detail the measurements that the figure was computed from
 */
record Limit(String figure, double value, Bound bound, double limit, double aim, String detail) {
  enum Bound {
    AT_MOST,
    AT_LEAST
  }

  Limit(String figure, double value, Bound bound, double limit, String detail) {
    this(figure, value, bound, limit, limit, detail);
  }

  boolean holds() {
    return bound == Bound.AT_MOST ? value <= limit : value >= limit;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%-6s %-58s %6.3f  %s %-5s aim %-5s %s",
        holds() ? "ok" : "MISSED",
        figure,
        value,
        bound == Bound.AT_MOST ? "<=" : ">=",
        limit,
        aim,
        detail);
  }
}
