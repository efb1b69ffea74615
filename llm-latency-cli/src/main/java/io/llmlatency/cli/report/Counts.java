package io.llmlatency.cli.report;

import com.fasterxml.jackson.annotation.JsonValue;
import io.llmlatency.internal.text.Formats;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The extremes and the middle of some counts. Not thread-safe. */
final class Counts {
  private static final double MEDIAN_TOLERANCE = 1.1;

  private final Histogram histogram = new Histogram(3);
  private final LongSummaryStatistics exact = new LongSummaryStatistics();
  private final String unit;

  record Range(long min, long median, long max) {}

  Counts(String unit) {
    this.unit = unit;
  }

  void add(long count) {
    histogram.recordValue(count);
    exact.accept(count);
  }

  @JsonValue
  @Nullable Range range() {
    long median = Math.min(exact.getMax(), histogram.getValueAtPercentile(50));
    return exact.getCount() == 0 ? null : new Range(exact.getMin(), median, exact.getMax());
  }

  /**
   * Whether the two differ no more than generated prompts and sampled traffic do from run to run.
   */
  boolean isLike(Counts other) {
    Range one = range();
    Range two = other.range();
    return (one == null || two == null)
        ? Objects.equals(one, two)
        : (isWithin(MEDIAN_TOLERANCE, one.median(), two.median())
            && isWithin(2, one.max(), two.max()));
  }

  /** Returns the range as in {@code 64 tokens}, or {@code 200 to 2,000 tokens (median 310)}. */
  Optional<String> text() {
    return Optional.ofNullable(range())
        .map(
            range ->
                range.min() == range.max()
                    ? Formats.count(range.min())
                        + (range.min() == 1 ? unit.replaceFirst("s$", "") : unit)
                    : "%s to %s%s (median %s)"
                        .formatted(
                            Formats.count(range.min()),
                            Formats.count(range.max()),
                            unit,
                            Formats.count(range.median())));
  }

  private static boolean isWithin(double factor, long a, long b) {
    return Math.max(a, b) <= factor * Math.min(a, b);
  }
}
