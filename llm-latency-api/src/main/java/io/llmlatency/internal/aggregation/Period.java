package io.llmlatency.internal.aggregation;

import java.time.Duration;
import java.time.Instant;

/** A period of wall-clock time. */
public record Period(Instant from, Instant to) {
  /** Returns the rate of a count over this period, or zero if it has no length. */
  public double perSecond(double count) {
    Duration length = Duration.between(from, to);
    double seconds = length.getSeconds() + length.getNano() / 1e9;
    return seconds > 0 ? count / seconds : 0;
  }
}
