package io.llmlatency.cli.report;

import io.llmlatency.call.Figure;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.report.Figures;
import io.llmlatency.stats.Distribution;
import io.llmlatency.stats.Summary;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The figures that are only drawn. */
public final class Charts {
  private static final int BINS = 24;

  /** Wider than the histogram's 1% error, which would otherwise make the bars uneven. */
  private static final double NARROWEST_BIN = 1.03;

  private Charts() {}

  /** The calls that ended in one interval. */
  public record Interval(
      Instant from,
      Instant to,
      long calls,
      long failures,
      Map<String, Object> duration,
      Map<Phase, Double> shares,
      @Nullable Double loadShare) {
    public static Interval of(Summary summary) {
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

  /** A uniform sample of the calls, and the floors that they were judged by. */
  public record Prompts(List<FirstToken> sample, List<FloorLine> floors) {}

  /** One call's first token, and the phase that held most of the wait for it. */
  public record FirstToken(long uncachedTokens, double ttftMs, Phase mainPhase) {}

  /** Points on one model's floor. */
  public record FloorLine(
      @Nullable String endpoint, @Nullable String model, List<FloorPoint> points) {}

  /** The wait of an unqueued call. */
  public record FloorPoint(long uncachedTokens, double waitMs) {}

  /** How many values lie above the bin before, and up to {@code toMs}. */
  public record Bin(double fromMs, double toMs, long count) {}

  /** Returns a time in the charts' unit. */
  public static double millis(Duration time) {
    return time.toNanos() / 1e6;
  }

  /** Divides values into bins that are equally wide on a logarithmic scale. */
  public static List<Bin> histogram(Distribution values) {
    double lowest = Math.max(0.001, millis(values.percentile(0).orElseThrow()));
    double highest = Math.max(lowest, millis(values.max().orElseThrow()));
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
