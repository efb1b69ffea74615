package io.llmlatency.cli.report;

import io.llmlatency.internal.report.Opening;
import io.llmlatency.internal.report.TurnAdvice;
import io.llmlatency.report.Snapshot;
import java.util.Optional;

/** Adds to a snapshot's opening what only a whole run shows. */
final class Answer {
  private Answer() {}

  static Opening of(Report report) {
    Opening told = report.poolsTargets() ? Opening.NONE : Opening.of(report.snapshot());
    // A sweep is run to find the step at which load takes over.
    Optional<String> cause = told.cause().map(LoadText.headline(report.sweeps())::orElse);
    return new Opening(told.waits(), cause, told.action().map(forecast(report)::orElse));
  }

  /** A forecast is of calls, so it must not replace an action that says what users would save. */
  private static Optional<String> forecast(Report report) {
    Snapshot snapshot = report.snapshot();
    boolean isLoad = snapshot.diagnosis().filter(it -> it.conclusion().isLoad()).isPresent();
    return isLoad && TurnAdvice.wholeTurns(snapshot.traces()).isEmpty()
        ? ForecastText.advice(report)
        : Optional.empty();
  }
}
