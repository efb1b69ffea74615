package io.llmlatency.alert;

import java.time.Instant;
import java.util.Optional;

/** An alert or a workload change, as it starts or clears. */
sealed interface TrendEvent permits Alert, WorkloadChange {
  Optional<Instant> clearedAt();

  boolean isActive();

  /** Static, since a method of this interface would be public in both records. */
  static TrendEvent cleared(TrendEvent event, Instant time) {
    return event instanceof Alert alert
        ? alert.cleared(time)
        : ((WorkloadChange) event).cleared(time);
  }
}
