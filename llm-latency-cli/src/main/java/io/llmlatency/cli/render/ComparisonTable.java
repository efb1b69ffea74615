package io.llmlatency.cli.render;

import io.llmlatency.call.Figure;
import io.llmlatency.cli.report.Comparison;
import io.llmlatency.cli.report.Report;
import io.llmlatency.report.Figures;
import io.llmlatency.text.Formats;
import io.llmlatency.text.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Sets an earlier run's percentiles beside this one's. */
final class ComparisonTable {
  /** A change as a share of less than this says nothing. */
  private static final Duration MIN_BASE = Duration.ofMillis(1);

  private ComparisonTable() {}

  /** Returns the table, if an earlier run was named. */
  static Optional<Section> of(Report report) {
    return Optional.ofNullable(report.comparison()).map(earlier -> of(earlier, report.total()));
  }

  private static Section of(Comparison comparison, Figures now) {
    Figures before = comparison.total();
    List<Section.Line> lines = new ArrayList<>();
    lines.add(
        Section.Line.plain(
            "Before: %s; %s failed."
                .formatted(
                    WorkloadWords.title(comparison.workload(), before),
                    Formats.count(before.summary().failures()))));
    for (String warning : comparison.warnings()) {
      lines.add(new Section.Line(Section.Tone.WARNING, "Not like for like. " + warning));
    }
    List<Section.Row> rows =
        Stream.concat(now.shown().stream(), before.shown().stream())
            .distinct()
            .sorted(Figures.TABLE_ORDER)
            .map(figure -> row(figure, before, now))
            .toList();
    return new Section(
        "Against the earlier run",
        lines,
        List.of("", "P50 before", "now", "change", "P95 before", "now", "change"),
        rows,
        List.of());
  }

  private static Section.Row row(Figure figure, Figures before, Figures now) {
    List<String> cells = new ArrayList<>(List.of((now.estimated() ? now : before).label(figure)));
    for (int percent : List.of(50, 95)) {
      Optional<Duration> was = before.summary().of(figure).percentile(percent);
      Optional<Duration> is = now.summary().of(figure).percentile(percent);
      cells.add(Formats.time(was));
      cells.add(Formats.time(is));
      cells.add(was.isPresent() && is.isPresent() ? change(was.get(), is.get()) : Formats.ABSENT);
    }
    return new Section.Row(
        figure == Figure.DURATION ? Section.Tone.STRONG : Section.Tone.PLAIN, cells, Map.of());
  }

  private static String change(Duration before, Duration now) {
    String sign = now.compareTo(before) < 0 ? "-" : "+";
    if (before.compareTo(MIN_BASE) < 0) {
      return sign + Formats.time(now.minus(before).abs());
    }
    double ratio = (double) now.toNanos() / before.toNanos();
    return ratio >= 2
        ? "×" + Formats.number(ratio)
        : sign + Math.round(Math.abs(ratio - 1) * 100) + "%";
  }
}
