package io.llmlatency.cli.report;

import static io.llmlatency.cli.comparison.Changes.time;
import static io.llmlatency.cli.workload.Load.plain;

import io.llmlatency.cli.forecast.Capacity;
import io.llmlatency.cli.forecast.Capacity.Headroom;
import io.llmlatency.cli.forecast.Forecast;
import io.llmlatency.diagnosis.Lever;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.internal.text.Section.Line;
import io.llmlatency.internal.text.Section.Row;
import io.llmlatency.internal.text.Section.Tone;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts a forecast into words. */
final class ForecastText {
  /** The share of today's P95 to get under, if the diagnosis advises capacity and if not. */
  private static final double WORTH_SAYING = 0.95;

  private static final double WORTH_ADVISING = 0.8;

  private ForecastText() {}

  /** Returns the forecasts that were asked for, and how far each objective holds. */
  static Optional<Section> section(Report report) {
    Capacity capacity = report.capacity();
    List<Forecast> asked = Objects.requireNonNullElse(report.forecast(), List.of());
    if (capacity == null
        || (asked.isEmpty()
            && report.snapshot().objectives().stream().allMatch(it -> it.objectives().isEmpty()))) {
      return Optional.empty();
    } else if (capacity.reason() != null) {
      return Optional.of(
          Section.ofLines("Forecast", List.of(Line.plain("None: " + capacity.reason() + "."))));
    }
    List<Row> rows = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (Forecast forecast : asked) {
      String scale = plain(forecast.scale()) + "× the rate";
      boolean endless = forecast.unsustainable();
      List<String> cells = new ArrayList<>(List.of(endless ? scale + ", unsustainable" : scale));
      cells.addAll(cells(forecast.duration()));
      cells.addAll(cells(forecast.ttft()));
      rows.add(new Row(endless ? Tone.BAD : Tone.PLAIN, cells, Map.of()));
      if (forecast.reason() != null) {
        notes.add("No figure at " + scale + ": " + forecast.reason() + ".");
      }
    }
    if (asked.stream().anyMatch(Forecast::unsustainable)) {
      notes.add(
          "Unsustainable: the queue would grow without end, so more calls than the log's would be slower still.");
    }
    if (capacity.slots() != null) {
      notes.add(
          "The server appears to run "
              + Formats.count(capacity.slots(), "call")
              + " at once, and to queue the rest.");
    }
    if (asked.stream().anyMatch(forecast -> forecast.scale() > 1)
        || capacity.objectives().stream().anyMatch(it -> it.holdsUpTo() != null)) {
      notes.add(
          "A full KV cache, or a limit of slots that was never reached, is a cliff that a lighter log cannot show.");
    }
    return Optional.of(
        new Section(
            "Forecast" + subject(capacity) + " (estimated)",
            capacity.objectives().stream()
                .map(it -> Line.plain(it.objective() + ": " + words(it) + "."))
                .toList(),
            rows.isEmpty() ? List.of() : List.of("", "P50", "P95", "TTFT P50", "TTFT P95"),
            rows,
            notes));
  }

  /** Returns one sentence on what twice the capacity would buy, if that is known and matters. */
  static Optional<String> advice(Report report) {
    Capacity capacity = report.capacity();
    Forecast doubled = capacity == null ? null : capacity.doubled();
    Forecast.Times then = doubled == null ? null : doubled.duration();
    if (capacity == null || capacity.p95Ms() == null || doubled == null || then == null) {
      return Optional.empty();
    }
    boolean advised =
        report.snapshot().diagnosis().stream()
            .flatMap(diagnosis -> diagnosis.advice().stream())
            .anyMatch(saving -> saving.lever() == Lever.CAPACITY);
    double today = capacity.p95Ms();
    String end =
        doubled.unsustainable()
            ? ", but the queue would still grow without end"
            : met(capacity.objectives());
    return then.p95Ms() < (advised ? WORTH_SAYING : WORTH_ADVISING) * today
        ? Optional.of(
            "Twice the capacity%s would cut P95 from %s to %s (estimated)%s."
                .formatted(subject(capacity), time(today), time(then.p95Ms()), end))
        : Optional.empty();
  }

  private static String subject(Capacity capacity) {
    return capacity.subject() == null ? "" : " for " + capacity.subject();
  }

  private static String met(List<Headroom> objectives) {
    double needed =
        objectives.stream()
            .filter(it -> it.holdsUpTo() == null)
            .mapToDouble(it -> Objects.requireNonNullElse(it.capacityNeeded(), Double.NaN))
            .max()
            .orElse(Double.NaN);
    String meet = "meet the objective" + (objectives.size() > 1 ? "s" : "");
    if (Double.isNaN(needed)) {
      return "";
    }
    return needed <= 2 ? ", and " + meet : ", and " + plain(needed) + " times would " + meet;
  }

  private static String words(Headroom objective) {
    Double upTo = objective.holdsUpTo();
    Double missedAt = objective.missedAt();
    if (objective.capacityNeeded() != null) {
      return "missed today; "
          + plain(objective.capacityNeeded())
          + " times the capacity would meet it";
    } else if (upTo == null) {
      return String.valueOf(objective.reason());
    }
    return (upTo > 1
            ? "holds up to " + plain(upTo) + " times today's traffic"
            : "holds today, with no room that the log can show")
        + (missedAt != null
            ? ", and would be missed at " + plain(missedAt) + " times"
            : upTo > 1 ? ", and perhaps further" : "");
  }

  private static List<String> cells(Forecast.@Nullable Times times) {
    return times == null
        ? List.of(Formats.ABSENT, Formats.ABSENT)
        : List.of(
            cell(times.p50Ms(), times.p50LowMs(), times.p50HighMs()),
            cell(times.p95Ms(), times.p95LowMs(), times.p95HighMs()));
  }

  private static String cell(double millis, double low, double high) {
    String unit = time(millis).replaceFirst("\\S+", "");
    String range = time(low) + "–" + time(high);
    boolean oneUnit = time(low).endsWith(unit) && time(high).endsWith(unit);
    return time(millis) + " (" + (oneUnit ? range.replace(unit, "") : range) + ")";
  }
}
