package io.llmlatency.cli.report;

import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.call.Figure;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.cli.comparison.FigureChange;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.report.Figures;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.stats.Distribution;
import io.llmlatency.stats.Summary;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The figures that are only drawn. */
final class Charts {
  private static final int BINS = 24;

  /** Wider than the histogram's 1% error, which would otherwise make the bars uneven. */
  private static final double NARROWEST_BIN = 1.03;

  private Charts() {}

  /** The calls that ended in one interval. */
  record Interval(
      Instant from,
      Instant to,
      long calls,
      long failures,
      Map<String, Object> duration,
      Map<Phase, Double> shares,
      @Nullable Double loadShare) {
    static Interval of(Summary summary) {
      return new Interval(
          summary.from(),
          summary.to(),
          summary.calls(),
          summary.failures(),
          Figures.of(summary).toMap(Figure.DURATION),
          summary.phaseShares(),
          summary.load().map(LoadShare::load).orElse(null));
    }
  }

  /** How many values lie above the bin before, and up to {@code toMs}. */
  record Bin(double fromMs, double toMs, long count) {}

  /** The start of an alert or a workload change. */
  record Mark(Instant at, String cause) {}

  /** Workload changes come first, since they may explain an alert of the same moment. */
  static List<Mark> marks(AlertSnapshot trends) {
    return Stream.concat(
            trends.workloadChanges().stream()
                .map(each -> new Mark(each.startedAt(), Formats.label(each.cause()))),
            trends.alerts().stream()
                .map(each -> new Mark(each.startedAt(), Formats.label(each.cause()))))
        .toList();
  }

  /** Returns the histograms of the main figures. */
  static Map<Figure, List<Bin>> distributions(Summary total) {
    Map<Figure, List<Bin>> histograms = new EnumMap<>(Figure.class);
    FigureChange.MAIN.stream()
        .filter(figure -> total.of(figure).count() > 0)
        .forEach(figure -> histograms.put(figure, histogram(total.of(figure))));
    return histograms;
  }

  /** Divides values into bins that are equally wide on a logarithmic scale. */
  private static List<Bin> histogram(Distribution values) {
    double lowest = Math.max(0.001, Durations.toMillis(values.percentile(0).orElseThrow()));
    double highest = Math.max(lowest, Durations.toMillis(values.max().orElseThrow()));
    double ratio = Math.max(NARROWEST_BIN, Math.pow(highest / lowest, 1.0 / BINS));
    List<Bin> bins = new ArrayList<>();
    long counted = 0;
    for (double from = lowest; counted < values.count(); from *= ratio) {
      double to = from * ratio;
      long upTo =
          to >= highest
              ? values.count()
              : values.countUpTo(Duration.ofNanos(Math.round(to * 1_000) * 1_000));
      bins.add(new Bin(from, to, upTo - counted));
      counted = upTo;
    }
    return bins;
  }
}
