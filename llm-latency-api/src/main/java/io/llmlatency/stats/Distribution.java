package io.llmlatency.stats;

import io.llmlatency.internal.Durations;
import io.llmlatency.internal.aggregation.Samples;
import io.llmlatency.internal.statistics.Statistics;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongFunction;

/** The values of one figure over many calls, to within 1%. Immutable. */
public final class Distribution {
  private final Samples samples;
  private final LongFunction<Duration> atRank;

  Distribution(Samples samples, LongFunction<Duration> atRank) {
    this.samples = samples;
    this.atRank = atRank;
  }

  /** How many values there are. */
  public long count() {
    return samples.count();
  }

  /**
   * Returns the smallest value that {@code percent} of the values do not exceed. It is absent when
   * there are too few for one to lie beyond it: P95 needs 20 values, and P99 needs 100.
   */
  public Optional<Duration> percentile(double percent) {
    if (!(percent >= 0 && percent <= 100)) {
      throw new IllegalArgumentException("percent must be from 0 to 100, but is " + percent);
    }
    return Statistics.areEnough(count(), percent)
        ? Optional.of(atRank.apply(Statistics.rank(count(), percent)))
        : Optional.empty();
  }

  /** The median. Absent with no values. */
  public Optional<Duration> p50() {
    return percentile(50);
  }

  /** Absent with fewer than 20 values. */
  public Optional<Duration> p95() {
    return percentile(95);
  }

  /** Absent with fewer than 100 values. */
  public Optional<Duration> p99() {
    return percentile(99);
  }

  /** The exact maximum. Absent with no values. */
  public Optional<Duration> max() {
    return percentile(100);
  }

  /** The exact mean. Absent with no values. */
  public Optional<Duration> mean() {
    return count() == 0
        ? Optional.empty()
        : Optional.of(Durations.ofMillis(samples.sumMicros() / count() / 1_000));
  }

  /** Returns how many values are no longer than {@code time}, give or take 1% of that time. */
  public long countUpTo(Duration time) {
    return samples.countUpTo(time);
  }

  /** Returns the main percentiles in a line. */
  @Override
  public String toString() {
    return "P50 %s, P95 %s, P99 %s, max %s (%s)"
        .formatted(
            Formats.time(p50()),
            Formats.time(p95()),
            Formats.time(p99()),
            Formats.time(max()),
            Formats.count(count(), "value"));
  }
}
