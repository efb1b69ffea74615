package io.llmlatency.cli.render;

import io.llmlatency.call.Figure;
import io.llmlatency.call.Phase;
import io.llmlatency.cli.io.Formats;
import io.llmlatency.cli.report.Comparison;
import io.llmlatency.cli.report.Figures;
import io.llmlatency.cli.report.LoadCurve;
import io.llmlatency.cli.report.Report;
import io.llmlatency.cli.report.Spread;
import io.llmlatency.internal.Names;
import io.llmlatency.stats.Dimension;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sections that are tables of figures. */
final class Tables {
  private static final String LEGEND =
      Formats.ABSENT
          + " marks a figure that is absent or has too few calls: P95 needs 20, and P99 needs 100.";

  /** Below this the client phase is only the cost of making a request. */
  private static final double NOTICEABLE_CLIENT_SHARE = 0.01;

  private Tables() {}

  static Section phases(Report report) {
    Figures total = report.total();
    List<Section.Row> rows = new ArrayList<>();
    for (Figure figure : shown(total)) {
      Map<Phase, Double> bar = new EnumMap<>(Phase.class);
      bar.putAll(total.shares());
      bar.keySet().removeIf(phase -> Figure.of(phase) != figure);
      String share = bar.values().stream().findFirst().map(Formats::percent).orElse("");
      Section.Tone tone = figure == Figure.DURATION ? Section.Tone.STRONG : Section.Tone.PLAIN;
      rows.add(
          new Section.Row(
              tone, percentiles(Labels.of(figure, total), total.time(figure), share), bar));
    }
    if (total.interTokenLatency() != null) {
      rows.add(
          new Section.Row(
              Section.Tone.PLAIN,
              percentiles("between chunks", total.interTokenLatency(), ""),
              Map.of()));
    }
    List<String> notes = new ArrayList<>(report.notes());
    if (rows.stream().anyMatch(row -> row.cells().contains(Formats.ABSENT))) {
      notes.add(LEGEND);
    }
    return new Section(
        "Where the time goes",
        List.of(),
        List.of("", "P50", "P95", "P99", "max", "share"),
        rows,
        notes);
  }

  static Section loads(List<LoadCurve> curves) {
    List<LoadCurve.Point> points =
        curves.stream().flatMap(curve -> curve.points().stream()).toList();
    Columns columns = new Columns(points.stream().map(LoadCurve.Point::figures).toList());
    boolean judged = points.stream().anyMatch(point -> point.meetsObjectives() != null);
    List<Section.Row> rows = new ArrayList<>();
    for (LoadCurve curve : curves) {
      if (!curve.name().isEmpty()) {
        rows.add(Section.Row.heading(curve.name()));
      }
      for (LoadCurve.Point point : curve.points()) {
        List<String> cells = columns.cells(point.load(), point.figures());
        if (judged) {
          Boolean met = point.meetsObjectives();
          cells.add(met == null ? Formats.ABSENT : met ? "met" : "missed");
        }
        Section.Tone tone =
            point.load().equals(curve.queueTakesOverAt())
                ? Section.Tone.STRONG
                : Section.Tone.PLAIN;
        rows.add(new Section.Row(tone, cells, point.figures().shares()));
      }
    }
    List<String> head = columns.head();
    if (judged) {
      head.add("SLO");
    }
    return new Section("By load", List.of(), head, rows, List.of());
  }

  /** Returns a table for each dimension that tells the calls apart in a way that no other has. */
  static List<Section> groups(Report report) {
    List<Section> sections = new ArrayList<>();
    Set<Set<Figures>> seen = new HashSet<>();
    report
        .groups()
        .forEach(
            (dimension, groups) -> {
              List<Figures> figures = groups.stream().map(Figures.Named::figures).toList();
              if (groups.size() > 1
                  && !isSweep(report, dimension)
                  && seen.add(new HashSet<>(figures))) {
                sections.add(group(title(dimension), groups));
              }
            });
    return sections;
  }

  static Section comparison(Comparison comparison, Figures now) {
    Figures before = comparison.total();
    List<Section.Line> lines = new ArrayList<>();
    lines.add(
        Section.Line.plain(
            "Before: "
                + WorkloadWords.title(comparison.workload(), before)
                + "; "
                + Formats.count(before.failures())
                + " failed."));
    comparison
        .warnings()
        .forEach(
            warning ->
                lines.add(new Section.Line(Section.Tone.WARNING, "Not like for like. " + warning)));
    List<Section.Row> rows = new ArrayList<>();
    for (Figure figure :
        Stream.concat(shown(now).stream(), shown(before).stream())
            .distinct()
            .sorted(order())
            .toList()) {
      List<String> cells =
          new ArrayList<>(List.of(Labels.of(figure, now.estimated() ? now : before)));
      cells.addAll(beforeAndAfter(before.time(figure).p50Ms(), now.time(figure).p50Ms()));
      cells.addAll(beforeAndAfter(before.time(figure).p95Ms(), now.time(figure).p95Ms()));
      rows.add(
          new Section.Row(
              figure == Figure.DURATION ? Section.Tone.STRONG : Section.Tone.PLAIN,
              cells,
              Map.of()));
    }
    return new Section(
        "Against the earlier run",
        lines,
        List.of("", "P50 before", "now", "change", "P95 before", "now", "change"),
        rows,
        List.of());
  }

  static Section group(String title, List<Figures.Named> groups) {
    Set<Figures.Named> busiest =
        new HashSet<>(
            Section.first(
                groups.stream()
                    .sorted(Comparator.comparing(group -> -group.figures().calls()))
                    .toList()));
    Columns columns = new Columns(busiest.stream().map(Figures.Named::figures).toList());
    List<Section.Row> rows =
        groups.stream()
            .filter(busiest::contains)
            .map(
                group ->
                    new Section.Row(
                        Section.Tone.PLAIN,
                        columns.cells(group.name(), group.figures()),
                        group.figures().shares()))
            .toList();
    return new Section(title, List.of(), columns.head(), rows, Section.rest(groups));
  }

  private static String title(Dimension dimension) {
    return switch (dimension) {
      case PROMPT_BAND -> "By prompt tokens";
      case WARMTH -> "By cold start and cache hit";
      case SCENARIO, ENDPOINT, MODEL -> "By " + Names.of(dimension);
    };
  }

  /** A sweep's own table already has its scenarios and prompt sizes. */
  private static boolean isSweep(Report report, Dimension dimension) {
    long swept =
        report.loadCurves().stream()
            .filter(curve -> curve.kind() != LoadCurve.Kind.IN_FLIGHT)
            .mapToLong(LoadCurve::calls)
            .sum();
    return swept == report.total().calls()
        && (dimension == Dimension.SCENARIO || dimension == Dimension.PROMPT_BAND);
  }

  private static List<Figure> shown(Figures total) {
    return total.times().keySet().stream()
        .filter(
            figure ->
                figure != Figure.CLIENT
                    || total.shares().getOrDefault(Phase.CLIENT, 1.0) >= NOTICEABLE_CLIENT_SHARE)
        .filter(
            figure ->
                figure != Figure.FIRST_ANSWER
                    || !total.time(figure).equals(total.time(Figure.TTFT)))
        .sorted(order())
        .toList();
  }

  /** The whole call stands under the phases, as their sum. */
  private static Comparator<Figure> order() {
    return Comparator.comparing((Figure figure) -> figure == Figure.DURATION ? Figure.TAIL : figure)
        .thenComparing(Comparator.naturalOrder());
  }

  private static List<String> percentiles(String name, Spread spread, String share) {
    return List.of(
        name,
        Formats.millis(spread.p50Ms()),
        Formats.millis(spread.p95Ms()),
        Formats.millis(spread.p99Ms()),
        Formats.millis(spread.maxMs()),
        share);
  }

  private static List<String> beforeAndAfter(@Nullable Double before, @Nullable Double now) {
    String change = (before == null || now == null) ? Formats.ABSENT : change(before, now);
    return List.of(Formats.millis(before), Formats.millis(now), change);
  }

  private static String change(double before, double now) {
    String sign = now < before ? "-" : "+";
    if (before < 1) {
      // A share of almost nothing says nothing.
      return sign + Formats.millis(Math.abs(now - before));
    }
    return now >= 2 * before
        ? "×" + Formats.number(now / before)
        : sign + Math.round(Math.abs(now / before - 1) * 100) + "%";
  }
}
