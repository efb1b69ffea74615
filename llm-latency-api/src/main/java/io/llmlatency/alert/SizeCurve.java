package io.llmlatency.alert;

import static java.util.stream.Collectors.groupingBy;

import io.llmlatency.internal.statistics.Statistics;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * How a time grows with the size of a prompt or an answer, so that calls of different sizes can be
 * compared. Immutable.
 *
 * <p>The curve joins the baseline's medians in each doubling of size, by straight lines on
 * logarithmic axes. Beyond the sizes that the baseline had, it takes the power that makes a call
 * look fastest, so a change of size alone never looks like a slower server.
 */
final class SizeCurve {
  /** The median of fewer calls would add more noise than it removes. */
  private static final int CALLS_PER_POINT = 10;

  /** The logarithm of the time, by the logarithm of the size. */
  private final NavigableMap<Double, Double> points = new TreeMap<>();

  private final Growth growth;
  private final double typicalLogTime;

  /** A time grows with its size to some power between these two. */
  record Growth(double leastPower, double greatestPower) {}

  /** Takes the baseline's sizes, which are NaN where unknown, and the times that go with them. */
  SizeCurve(double[] sizes, double[] times, Growth growth) {
    this.growth = growth;
    List<Integer> known =
        IntStream.range(0, sizes.length).filter(i -> !Double.isNaN(sizes[i])).boxed().toList();
    Collection<List<Integer>> bands =
        known.stream().collect(groupingBy(i -> Math.getExponent(sizes[i]))).values();
    for (List<Integer> band : bands) {
      if (band.size() >= CALLS_PER_POINT) {
        points.put(logMedian(sizes, band), logMedian(times, band));
      }
    }
    if (points.isEmpty() && !known.isEmpty()) {
      points.put(logMedian(sizes, known), logMedian(times, known));
    }
    this.typicalLogTime = known.isEmpty() ? Double.NaN : logTime(logMedian(sizes, known));
  }

  /** Returns a time as it would be at the baseline's typical size. */
  double scale(double time, double size) {
    return points.isEmpty() || Double.isNaN(size)
        ? time
        : time * Math.exp(typicalLogTime - logTime(Math.log(size)));
  }

  private double logTime(double logSize) {
    Map.Entry<Double, Double> below = points.floorEntry(logSize);
    Map.Entry<Double, Double> above = points.higherEntry(logSize);
    if (below == null) {
      return along(points.firstEntry(), growth.leastPower(), logSize);
    } else if (above == null) {
      return along(below, growth.greatestPower(), logSize);
    }
    double power = (above.getValue() - below.getValue()) / (above.getKey() - below.getKey());
    return along(below, power, logSize);
  }

  private static double along(Map.Entry<Double, Double> point, double power, double logSize) {
    return point.getValue() + power * (logSize - point.getKey());
  }

  private static double logMedian(double[] values, List<Integer> indexes) {
    double[] chosen = indexes.stream().mapToDouble(i -> values[i]).toArray();
    return Math.log(Math.max(0.01, Statistics.nearestRank(chosen, 0.5)));
  }
}
