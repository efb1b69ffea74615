package io.llmlatency.cli.report;

import io.llmlatency.call.Figure;
import io.llmlatency.cli.comparison.MeanCall;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.internal.text.Section.Row;
import io.llmlatency.internal.text.Section.Tone;
import io.llmlatency.stats.Summary;
import java.util.List;
import java.util.Optional;

/** The calls interval by interval, with bars whose length is the mean duration. */
final class Timeline {
  /** Fewer calls or intervals would show no trend. */
  private static final int MIN_CALLS = 30;

  private static final int MIN_INTERVALS = 3;
  private static final List<String> HEAD = List.of("from", "calls", "failed", "P50", "max", "load");

  private Timeline() {}

  static Optional<Section> of(List<Summary> intervals) {
    if (intervals.size() < MIN_INTERVALS
        || intervals.stream().mapToLong(Summary::calls).sum() < MIN_CALLS) {
      return Optional.empty();
    }
    List<Row> rows =
        intervals.stream()
            .map(
                interval -> new Row(Tone.PLAIN, cells(interval), MeanCall.bar(interval, intervals)))
            .toList();
    return Optional.of(new Section("Timeline", List.of(), HEAD, rows, List.of()));
  }

  private static List<String> cells(Summary interval) {
    return List.of(
        Formats.moment(interval.from()),
        Formats.count(interval.calls()),
        Formats.count(interval.failures()),
        Formats.time(interval.of(Figure.DURATION).p50()),
        Formats.time(interval.of(Figure.DURATION).max()),
        interval
            .load()
            .map(share -> (share.isLowerBound() ? "≥" : "≈") + Math.round(share.load() * 100) + "%")
            .orElse(Formats.ABSENT));
  }
}
