package io.llmlatency.cli.report;

import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.text.Formats;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The part of a log to report on. A call belongs where it started, and null leaves an end open. */
public record Period(@Nullable Instant since, @Nullable Instant until) {
  public static final Period ALL = new Period(null, null);

  public boolean endsBefore(CallRecord call) {
    return until != null && !call.request().startedAt().isBefore(until);
  }

  public boolean holds(CallRecord call) {
    return (since == null || !call.request().startedAt().isBefore(since)) && !endsBefore(call);
  }

  @Override
  public String toString() {
    return ((since == null ? "" : "since " + Formats.moment(since))
            + (until == null ? "" : " until " + Formats.moment(until)))
        .strip();
  }
}
