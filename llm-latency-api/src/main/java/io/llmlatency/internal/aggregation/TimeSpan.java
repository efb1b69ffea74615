package io.llmlatency.internal.aggregation;

import io.llmlatency.call.CallRecord;
import java.time.Instant;

/** From the earliest start of some calls to their latest end. */
public final class TimeSpan {
  private long fromMillis = Long.MAX_VALUE;
  private long toMillis = Long.MIN_VALUE;

  public void add(CallRecord call) {
    fromMillis = Math.min(fromMillis, call.request().startedAt().toEpochMilli());
    toMillis = Math.max(toMillis, Calls.endMillis(call));
  }

  public void addAll(TimeSpan other) {
    fromMillis = Math.min(fromMillis, other.fromMillis);
    toMillis = Math.max(toMillis, other.toMillis);
  }

  boolean isEmpty() {
    return fromMillis > toMillis;
  }

  Period period() {
    return new Period(Instant.ofEpochMilli(fromMillis), Instant.ofEpochMilli(toMillis));
  }
}
