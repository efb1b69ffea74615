package io.llmlatency.internal.report;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.trace.TraceSnapshot;
import io.llmlatency.trace.TurnBreakdown;
import io.llmlatency.trace.TurnSummary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The text and the JSON of turns and slow calls. */
final class TraceReport {
  private TraceReport() {}

  static List<Section> sections(TraceSnapshot traces) {
    List<Section> sections = new ArrayList<>();
    traces.turns().ifPresent(turns -> sections.add(partTable(turns, traces)));
    if (traces.byName().size() > 1) {
      sections.add(nameTable(traces.byName()));
    }
    if (!traces.slowCalls().isEmpty()) {
      sections.add(
          Section.ofLines(
              "Slow calls' traces", traces.slowCalls().stream().map(TraceReport::line).toList()));
    }
    return sections;
  }

  static Optional<JsonObject> turnsJson(TraceSnapshot traces) {
    return traces
        .turns()
        .map(
            turns ->
                json(turns)
                    .put("partial", traces.partial())
                    .put("longest", turns.longest().stream().map(TraceReport::json).toList())
                    .put("by_name", traces.byName().stream().map(TraceReport::json).toList()));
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

  static TurnBreakdown breakdown(TurnRecord turn) {
    return new TurnBreakdown(turn.duration(), turn.firstCall(), turn.parts());
  }

  private static JsonObject json(TurnSummary turns) {
    return new JsonObject()
        .put("name", turns.name())
        .put("count", turns.count())
        .put("unfinished", turns.unfinished())
        .put("begins_at_first_call", turns.beginsAtFirstCall())
        .put("p50_ms", turns.typical().map(TurnBreakdown::duration))
        .put("p95_ms", turns.slowest().map(TurnBreakdown::duration))
        .put("first_answer_p50_ms", turns.firstAnswerP50())
        .put("first_answer_p95_ms", turns.firstAnswerP95())
        .put("findings", turns.findings())
        .put("typical", turns.typical().map(TraceReport::json))
        .put("slowest", turns.slowest().map(TraceReport::json))
        .put("mean", json(turns.mean()).put("calls", turns.meanCalls()));
  }

  private static JsonObject json(TurnRecord turn) {
    return json(breakdown(turn))
        .put("id", turn.id())
        .put("name", turn.name())
        .put("trace_id", turn.traceId())
        .put("started_at", turn.startedAt())
        .put("outcome", turn.outcome())
        .put("calls", turn.calls());
  }

  private static JsonObject json(TurnBreakdown time) {
    JsonObject json =
        new JsonObject()
            .put("duration_ms", time.duration())
            .put("cause", cause(time))
            .put("between_calls_ms", Duration.ZERO);
    Map<Phase, Duration> phases = new EnumMap<>(Phase.class);
    time.parts()
        .forEach(
            (part, length) ->
                part.phase()
                    .ifPresentOrElse(
                        phase -> phases.put(phase, length),
                        () -> json.put(Formats.label(part) + "_ms", length)));
    return json.put("phases_ms", phases);
  }

  private static String cause(TurnBreakdown time) {
    return time.cause().map(Formats::label).orElse("model_calls");
  }

  private static Section partTable(TurnSummary turns, TraceSnapshot traces) {
    List<Optional<TurnBreakdown>> columns = List.of(turns.typical(), turns.slowest());
    List<Section.Row> rows = new ArrayList<>();
    for (TurnPart part : turns.mean().parts().keySet()) {
      rows.add(
          row(
              Formats.words(part),
              columns.stream().map(time -> time.map(it -> it.parts().get(part)))));
    }
    rows.add(
        row(
            "whole turn (P50, P95)",
            columns.stream().map(time -> time.map(TurnBreakdown::duration))));
    rows.add(
        row("first answer (P50, P95)", Stream.of(turns.firstAnswerP50(), turns.firstAnswerP95())));
    String title =
        Formats.count(turns.count(), "turn")
            + (traces.byName().size() == 1 ? traces.byName().get(0).name() : turns.name())
                .map(name -> " of " + Formats.name(name))
                .orElse("");
    List<Section.Line> lines = new ArrayList<>();
    if (turns.typical().isPresent()) {
      lines.add(new Section.Line(Section.Tone.STRONG, String.join(" ", turns.findings())));
    }
    lines.add(Section.Line.plain(title + "."));
    return new Section(
        "Turns", lines, List.of("", "typical", "slowest 5%"), rows, notes(turns, traces));
  }

  private static List<String> notes(TurnSummary turns, TraceSnapshot traces) {
    List<String> notes = new ArrayList<>();
    TurnRecord longest = turns.longest().get(0);
    notes.add(
        "A turn makes %s model calls on average. The longest turn took %s (%s)."
            .formatted(
                Formats.number(turns.meanCalls()),
                Formats.time(longest.duration()),
                Formats.name(longest.traceId().map("trace "::concat).orElse(longest.name()))));
    if (turns.mean().parts().containsKey(TurnPart.PREFILL)) {
      notes.add("Queue, prefill and decode are estimates where those of the calls are.");
    }
    if (turns.unfinished() > 0) {
      notes.add(
          "The percentiles leave out %s that failed or were given up."
              .formatted(Formats.count(turns.unfinished(), "turn")));
    }
    if (turns.beginsAtFirstCall()) {
      notes.add(
          "These are calls that share an id, so each turn begins at its first call and users"
              + " waited longer. To see the whole wait, open a turn: latency.turn(name).");
    }
    if (traces.partial()) {
      notes.add("Only the latest turns were kept.");
    }
    return notes;
  }

  private static Section.Row row(String name, Stream<Optional<Duration>> times) {
    List<String> cells = Stream.concat(Stream.of(name), times.map(Formats::time)).toList();
    return new Section.Row(Section.Tone.PLAIN, cells, Map.of());
  }

  private static Section nameTable(List<TurnSummary> byName) {
    List<Section.Row> rows =
        byName.stream().limit(Section.MAX_ENTRIES).map(TraceReport::row).toList();
    List<String> head = List.of("", "turns", "P50", "P95", "first answer", "cause");
    return new Section("Turns by name", List.of(), head, rows, List.of())
        .omitting(byName.size() - rows.size());
  }

  private static Section.Row row(TurnSummary turns) {
    List<String> cells =
        List.of(
            turns.name().map(Formats::name).orElse("others, from their first call"),
            Formats.count(turns.count()),
            Formats.time(turns.typical().map(TurnBreakdown::duration)),
            Formats.time(turns.slowest().map(TurnBreakdown::duration)),
            Formats.time(turns.firstAnswerP50()),
            turns.typical().map(time -> cause(time).replace('_', ' ')).orElse(Formats.ABSENT));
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
}
