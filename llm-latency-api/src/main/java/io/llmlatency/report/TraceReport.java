package io.llmlatency.report;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.text.Formats;
import io.llmlatency.text.Section;
import io.llmlatency.trace.TraceSnapshot;
import io.llmlatency.trace.Turn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The text and the JSON of turns and slow calls. */
final class TraceReport {
  private static final int LONGEST_TURNS = 3;

  private TraceReport() {}

  static List<Section> sections(TraceSnapshot traces) {
    List<Section> sections = new ArrayList<>();
    if (!traces.turns().isEmpty()) {
      sections.add(turnTable(traces));
    }
    if (!traces.slowCalls().isEmpty()) {
      sections.add(
          Section.ofLines(
              "Slow calls' traces", traces.slowCalls().stream().map(TraceReport::line).toList()));
    }
    return sections;
  }

  static Optional<JsonObject> turnsJson(TraceSnapshot traces) {
    List<Turn> turns = traces.turns();
    if (turns.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new JsonObject()
            .put("count", turns.size())
            .put("partial", traces.partial())
            .put("p50_ms", median(turns).duration())
            .put(
                "mean",
                new JsonObject()
                    .put("calls", meanCalls(turns))
                    .put("duration_ms", mean(turns, Turn::duration))
                    .put("phases_ms", meanPhases(turns))
                    .put("between_calls_ms", mean(turns, Turn::betweenCalls)))
            .put("longest", turns.stream().limit(LONGEST_TURNS).map(TraceReport::json).toList()));
  }

  static JsonObject json(CallRecord call) {
    return new JsonObject()
        .put("trace_id", call.request().traceId())
        .put("scenario", call.request().scenario())
        .put("started_at", call.request().startedAt())
        .put("outcome", call.outcome())
        .put("duration_ms", call.duration())
        .put("phases_ms", call.phases());
  }

  private static JsonObject json(Turn turn) {
    return new JsonObject()
        .put("id", turn.id())
        .put("started_at", turn.startedAt())
        .put("calls", turn.calls())
        .put("duration_ms", turn.duration())
        .put("phases_ms", turn.phases())
        .put("between_calls_ms", turn.betweenCalls());
  }

  private static Section turnTable(TraceSnapshot traces) {
    List<Turn> turns = traces.turns();
    List<Phase> phases = List.copyOf(meanPhases(turns).keySet());
    List<String> head = new ArrayList<>(List.of("", "calls", "duration"));
    phases.forEach(phase -> head.add(Formats.label(phase)));
    head.add("between calls");
    List<Section.Row> rows = new ArrayList<>();
    if (turns.size() > 1) {
      rows.add(row("mean", Formats.number(meanCalls(turns)), turns, phases));
    }
    turns.stream()
        .limit(LONGEST_TURNS)
        .forEach(
            turn -> rows.add(row(turn.id(), Formats.count(turn.calls()), List.of(turn), phases)));
    Turn typical = median(turns);
    String summary =
        "%s. The typical one takes %s: %s in its %s, and %s between them."
            .formatted(
                Formats.count(turns.size(), "turn"),
                Formats.time(typical.duration()),
                Formats.time(typical.duration().minus(typical.betweenCalls())),
                Formats.count(typical.calls(), "call"),
                Formats.time(typical.betweenCalls()));
    return new Section(
        "Turns",
        List.of(Section.Line.plain(summary)),
        head,
        rows,
        traces.partial() ? List.of("Only the latest calls were grouped into turns.") : List.of());
  }

  private static Section.Row row(String name, String calls, List<Turn> turns, List<Phase> phases) {
    List<String> cells =
        new ArrayList<>(List.of(name, calls, Formats.time(mean(turns, Turn::duration))));
    Map<Phase, Duration> times = meanPhases(turns);
    phases.forEach(phase -> cells.add(Formats.time(Optional.ofNullable(times.get(phase)))));
    cells.add(Formats.time(mean(turns, Turn::betweenCalls)));
    return new Section.Row(Section.Tone.PLAIN, cells, Map.of());
  }

  private static Section.Line line(CallRecord call) {
    return Section.Line.plain(
        "%s  %s%s%s (scenario %s, %s)"
            .formatted(
                Formats.name(call.request().traceId().orElseThrow()),
                Formats.time(call.duration()),
                call.phases().entrySet().stream()
                    .max(Map.Entry.comparingByValue())
                    .map(
                        main ->
                            ", of which "
                                + Formats.label(main.getKey())
                                + " "
                                + Formats.time(main.getValue()))
                    .orElse(""),
                call.outcome() == Outcome.OK ? "" : ", " + Formats.label(call.outcome()),
                Formats.name(call.request().scenario()),
                Formats.moment(call.request().startedAt())));
  }

  private static Turn median(List<Turn> longestFirst) {
    return longestFirst.get(longestFirst.size() / 2);
  }

  private static double meanCalls(List<Turn> turns) {
    return turns.stream().mapToInt(Turn::calls).average().orElseThrow();
  }

  private static Duration mean(List<Turn> turns, Function<Turn, Duration> time) {
    return turns.stream().map(time).reduce(Duration.ZERO, Duration::plus).dividedBy(turns.size());
  }

  private static Map<Phase, Duration> meanPhases(List<Turn> turns) {
    Map<Phase, Duration> means = new EnumMap<>(Phase.class);
    turns.forEach(
        turn -> turn.phases().forEach((phase, time) -> means.merge(phase, time, Duration::plus)));
    means.replaceAll((phase, sum) -> sum.dividedBy(turns.size()));
    return means;
  }
}
