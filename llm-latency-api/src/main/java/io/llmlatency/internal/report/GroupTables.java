package io.llmlatency.internal.report;

import io.llmlatency.call.Figure;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.stats.Dimension;
import io.llmlatency.stats.PercentileSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tables with a row for each group of calls. A column that no group can fill is left out. */
public final class GroupTables {
  private static final Set<String> EMPTY_CELLS = Set.of(Formats.ABSENT, "0");
  private static final List<Column> COLUMNS =
      List.of(
          new Column("calls", group -> Formats.count(group.summary().calls())),
          new Column("failed", group -> Formats.count(group.summary().failures())),
          new Column(
              "done/s",
              group -> group.callsPerSecond().map(Formats::number).orElse(Formats.ABSENT)),
          new Column("TTFT P50", percentile(Figure.TTFT, 50)),
          new Column("TTFT P95", percentile(Figure.TTFT, 95)),
          new Column("call P50", percentile(Figure.DURATION, 50)),
          new Column("call P95", percentile(Figure.DURATION, 95)),
          new Column("queue", group -> share(Figure.QUEUE, group)),
          new Column("slowdown", group -> share(Figure.SLOWDOWN, group)));

  private record Column(String name, Function<Figures, String> cell) {}

  private GroupTables() {}

  /** Returns a table with a row for each named group. */
  public static Section of(String title, List<Map.Entry<String, Figures>> groups) {
    List<Column> columns = new ArrayList<>(COLUMNS);
    columns.removeIf(
        column ->
            groups.stream()
                .map(Map.Entry::getValue)
                .map(column.cell())
                .allMatch(EMPTY_CELLS::contains));
    List<Section.Row> rows = new ArrayList<>();
    for (Map.Entry<String, Figures> group : groups) {
      Stream<String> cells = columns.stream().map(column -> column.cell().apply(group.getValue()));
      rows.add(
          new Section.Row(
              Section.Tone.PLAIN,
              Stream.concat(Stream.of(group.getKey()), cells).toList(),
              group.getValue().summary().phaseShares()));
    }
    List<String> head = Stream.concat(Stream.of(""), columns.stream().map(Column::name)).toList();
    return new Section(title, List.of(), head, rows, List.of());
  }

  /** Returns a table for each dimension, unless it groups the calls as an earlier one does. */
  public static List<Section> by(Set<Dimension> dimensions, PercentileSnapshot percentiles) {
    List<Section> tables = new ArrayList<>();
    Set<Set<Object>> seen = new HashSet<>();
    for (Dimension dimension : dimensions) {
      List<Map.Entry<String, Figures>> groups = Figures.by(dimension, percentiles);
      // Two dimensions may divide the calls in the same way, as when each model has its own server.
      Set<Object> durations = new HashSet<>();
      groups.forEach(group -> durations.add(group.getValue().toMap(Figure.DURATION)));
      if (groups.size() > 1 && seen.add(durations)) {
        List<Map.Entry<String, Figures>> shown = busiest(groups);
        tables.add(of(title(dimension), shown).omitting(groups.size() - shown.size()));
      }
    }
    return tables;
  }

  private static List<Map.Entry<String, Figures>> busiest(List<Map.Entry<String, Figures>> groups) {
    Set<String> names =
        groups.stream()
            .sorted(Comparator.comparing(group -> -group.getValue().summary().calls()))
            .limit(Section.MAX_ENTRIES)
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    return groups.stream().filter(group -> names.contains(group.getKey())).toList();
  }

  private static String title(Dimension dimension) {
    return switch (dimension) {
      case PROMPT_BAND -> "By prompt tokens";
      case WARMTH -> "By cold start and cache hit";
      case SCENARIO, ENDPOINT, MODEL -> "By " + Formats.label(dimension);
    };
  }

  private static Function<Figures, String> percentile(Figure figure, double percent) {
    return group -> Formats.time(group.summary().of(figure).percentile(percent));
  }

  private static String share(Figure figure, Figures group) {
    Double share = group.share(figure).orElse(null);
    if (share == null) {
      return Formats.ABSENT;
    }
    return group.summary().estimates(figure) > 0
        ? Figures.marked(group.mayBeMore(figure) ? "≥" : "≈", share)
        : Formats.percent(share);
  }
}
