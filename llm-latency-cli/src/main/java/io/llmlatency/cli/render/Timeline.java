package io.llmlatency.cli.render;

import io.llmlatency.call.Figure;
import io.llmlatency.call.Phase;
import io.llmlatency.stats.Summary;
import io.llmlatency.text.Formats;
import io.llmlatency.text.Section;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The calls interval by interval, with bars whose length is the mean duration. */
final class Timeline {
  /** Fewer calls or intervals would show no trend. */
  private static final int MIN_CALLS = 30;

  private static final int MIN_INTERVALS = 3;

  private Timeline() {}

  static Optional<Section> of(List<Summary> intervals) {
    if (intervals.size() < MIN_INTERVALS
        || intervals.stream().mapToLong(Summary::calls).sum() < MIN_CALLS) {
      return Optional.empty();
    }
    double longest = intervals.stream().mapToDouble(Timeline::meanNanos).max().orElseThrow();
    return Optional.of(
        new Section(
            "Timeline",
            List.of(),
            List.of("from", "calls", "failed", "P50", "max", "load"),
            intervals.stream().map(interval -> row(interval, Math.max(1, longest))).toList(),
            List.of()));
  }

  private static Section.Row row(Summary interval, double longestNanos) {
    Map<Phase, Double> bar = new EnumMap<>(Phase.class);
    interval
        .phaseShares()
        .forEach((phase, share) -> bar.put(phase, share * meanNanos(interval) / longestNanos));
    return new Section.Row(
        Section.Tone.PLAIN,
        List.of(
            Formats.moment(interval.from()),
            Formats.count(interval.calls()),
            Formats.count(interval.failures()),
            Formats.time(interval.of(Figure.DURATION).p50()),
            Formats.time(interval.of(Figure.DURATION).max()),
            interval
                .load()
                .map(share -> "≈" + Math.round(share.load() * 100) + "%")
                .orElse(Formats.ABSENT)),
        bar);
  }

  private static double meanNanos(Summary interval) {
    return (double) interval.of(Figure.DURATION).mean().orElse(Duration.ZERO).toNanos();
  }
}
