package io.llmlatency.alert;

import java.time.Instant;

/** The start or the end of something that a trend showed. */
sealed interface TrendEvent permits Alert, WorkloadChange {
  boolean isActive();

  /** Static, since a method of this interface would be public in both records. */
  static TrendEvent cleared(TrendEvent event, Instant time) {
    return event instanceof Alert alert
        ? alert.cleared(time)
        : ((WorkloadChange) event).cleared(time);
  }
}
