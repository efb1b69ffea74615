package io.llmlatency.internal.report;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.Figure;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.report.Snapshot;
import io.llmlatency.stats.Dimension;
import io.llmlatency.stats.Distribution;
import io.llmlatency.stats.PercentileSnapshot;
import io.llmlatency.stats.Summary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A summary as reports show it, in tables and in JSON.
 *
 * @param summary the calls
 * @param hasRates whether they were all the traffic of their period, so that their rates are shown
 */
public record Figures(Summary summary, boolean hasRates) {
  /** The order of a table's rows, in which the whole call follows the phases as their sum. */
  private static final Comparator<Figure> TABLE_ORDER =
      Comparator.comparing((Figure figure) -> figure == Figure.DURATION ? Figure.TAIL : figure)
          .thenComparing(Comparator.naturalOrder());

  private static final String LEGEND =
      Formats.ABSENT
          + " marks a figure that is absent or has too few calls: P95 needs 20, and P99 needs 100.";

  /** Below this the client phase is only the cost of making a request. */
  private static final double NOTICEABLE_CLIENT_SHARE = 0.01;

  /** Returns the figures of calls that were all the traffic of their period. */
  public static Figures withRates(Summary summary) {
    return new Figures(summary, summary.calls() > 0);
  }

  /**
   * Returns the figures of calls that were picked from others, and so have no rate of their own.
   */
  public static Figures of(Summary summary) {
    return new Figures(summary, false);
  }

  /** Whether any queue and prefill here come from a floor. */
  public boolean estimated() {
    return summary.calls(Split.ESTIMATED) > 0;
  }

  /** Names a figure, and says if it is an estimate in these calls. */
  public String label(Figure figure) {
    return name(figure) + estimateMark(figure);
  }

  /** Names a figure in a table. */
  public static String name(Figure figure) {
    return switch (figure) {
      case TTFT -> "first token (TTFT)";
      case FIRST_ANSWER -> "first answer token";
      case TENTH_TOKEN -> "tenth token";
      case TPOT -> "per token (TPOT)";
      case DURATION -> "whole call";
      default -> Formats.label(figure);
    };
  }

  /** The figures that are worth a row, in {@link #TABLE_ORDER}. */
  private List<Figure> shown() {
    return present().stream().filter(this::isWorthShowing).sorted(TABLE_ORDER).toList();
  }

  /** Returns the throughput, as in {@code 2.00 successful calls/s, 404 output tokens/s}. */
  public String throughput() {
    return callsPerSecond().map(Formats::number).orElse(Formats.ABSENT)
        + " successful calls/s"
        + outputTokensPerSecond()
            .map(rate -> ", " + Formats.number(rate) + " output tokens/s")
            .orElse("");
  }

  /** Returns the percentiles and the share of each phase. Absent if no call has any figure. */
  public Optional<Section> phaseTable() {
    if (present().isEmpty()) {
      return Optional.empty();
    }
    List<Section.Row> rows = new ArrayList<>();
    for (Figure figure : shown()) {
      Map<Phase, Double> bar = new EnumMap<>(Phase.class);
      bar.putAll(summary.phaseShares());
      bar.keySet().removeIf(phase -> Figure.of(phase) != figure);
      Section.Tone tone = figure == Figure.DURATION ? Section.Tone.STRONG : Section.Tone.PLAIN;
      String mark = mayBeMore(figure) ? "≥" : "";
      rows.add(row(tone, label(figure), mark, summary.of(figure), share(figure), bar));
    }
    if (summary.interTokenLatency().count() > 0) {
      rows.add(
          row(
              Section.Tone.PLAIN,
              "between chunks",
              "",
              summary.interTokenLatency(),
              Optional.empty(),
              Map.of()));
    }
    List<String> notes = new ArrayList<>();
    if (shown().contains(Figure.SLOWDOWN)) {
      notes.add(
          "Slowdown is the part of prefill and decode beyond the fastest that the server has been.");
    }
    if (shown().stream().anyMatch(this::mayBeMore)) {
      notes.add("≥ marks load that may be far more, since the server had not been seen idle.");
    }
    if (rows.stream().anyMatch(row -> row.cells().contains(Formats.ABSENT))) {
      notes.add(LEGEND);
    }
    return Optional.of(
        new Section(
            "Where the time goes",
            List.of(),
            List.of("", "P50", "P95", "P99", "max", "share"),
            rows,
            notes));
  }

  /** Returns the counts, the times, the shares and any rates, as {@link Snapshot#toMap} would. */
  public Map<String, Object> toMap() {
    return SnapshotJson.figures(this).toMap();
  }

  /** Returns the count and the percentiles of one figure, in the same form. */
  public Map<String, Object> toMap(Figure figure) {
    return SnapshotJson.distribution(summary.of(figure)).toMap();
  }

  /** Returns the figures of each value of a dimension. */
  static List<Map.Entry<String, Figures>> by(Dimension dimension, PercentileSnapshot percentiles) {
    return percentiles.by(dimension).stream()
        .map(group -> Map.entry(requireNonNull(group.key().get(dimension)), of(group.summary())))
        .toList();
  }

  List<Figure> present() {
    return Arrays.stream(Figure.values()).filter(figure -> summary.of(figure).count() > 0).toList();
  }

  Optional<Double> callsPerSecond() {
    return hasRates ? Optional.of(summary.requestsPerSecond()) : Optional.empty();
  }

  Optional<Double> outputTokensPerSecond() {
    return hasRates ? summary.outputTokensPerSecond() : Optional.empty();
  }

  /** Returns the share of the calls' time, for a phase or for slowdown. */
  Optional<Double> share(Figure figure) {
    if (figure == Figure.SLOWDOWN) {
      return summary
          .load()
          .map(LoadShare::slowdown)
          .filter(unused -> summary.of(figure).count() > 0);
    }
    return summary.phaseShares().entrySet().stream()
        .filter(share -> Figure.of(share.getKey()) == figure)
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /** Whether a figure is load beyond a floor that may itself hold load. */
  boolean mayBeMore(Figure figure) {
    return (figure == Figure.QUEUE || figure == Figure.SLOWDOWN)
        && summary.estimates(figure) > 0
        && summary.load().map(LoadShare::isLowerBound).orElse(true);
  }

  private String estimateMark(Figure figure) {
    long estimates = summary.estimates(figure);
    if (estimates == 0) {
      return "";
    }
    return estimates < summary.of(figure).count() ? " (partly estimated)" : " (estimated)";
  }

  private boolean isWorthShowing(Figure figure) {
    return switch (figure) {
      case CLIENT ->
          summary.phaseShares().getOrDefault(Phase.CLIENT, 1.0) >= NOTICEABLE_CLIENT_SHARE;
      case FIRST_ANSWER -> !toMap(figure).equals(toMap(Figure.TTFT));
      default -> true;
    };
  }

  /** Returns an estimated share, which has no use for "<1%". */
  static String marked(String mark, double share) {
    return mark + Math.round(share * 100) + "%";
  }

  private static Section.Row row(
      Section.Tone tone,
      String name,
      String mark,
      Distribution values,
      Optional<Double> share,
      Map<Phase, Double> bar) {
    Stream<String> times =
        Stream.of(values.p50(), values.p95(), values.p99(), values.max())
            .map(time -> time.map(it -> mark + Formats.time(it)).orElse(Formats.ABSENT));
    String ofAll =
        share.map(it -> mark.isEmpty() ? Formats.percent(it) : marked(mark, it)).orElse("");
    return new Section.Row(
        tone,
        Stream.of(Stream.of(name), times, Stream.of(ofAll)).flatMap(cells -> cells).toList(),
        bar);
  }
}
