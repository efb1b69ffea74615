package io.llmlatency.cli.report;

import io.llmlatency.internal.report.TurnAdvice;
import io.llmlatency.report.Snapshot;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The sentences that open a report: the snapshot's, with what only a whole run shows.
 *
 * @param waits how long users wait
 * @param cause why, which is known if the action is
 * @param action what to do
 */
record Answer(Optional<String> waits, Optional<String> cause, Optional<String> action) {

  static Answer of(Report report) {
    Iterator<String> told =
        (report.poolsTargets() ? List.<String>of() : report.snapshot().summary()).iterator();
    Optional<String> waits = next(told);
    // A sweep is run to find the step at which load takes over.
    Optional<String> cause = next(told).map(LoadText.headline(report.sweeps())::orElse);
    Optional<String> action = next(told).map(forecast(report)::orElse);
    return new Answer(waits, cause, action);
  }

  List<String> sentences() {
    return Stream.of(waits, cause, action).flatMap(Optional::stream).toList();
  }

  /** A forecast is of calls, so it must not replace an action that says what users would save. */
  private static Optional<String> forecast(Report report) {
    Snapshot snapshot = report.snapshot();
    boolean isLoad = snapshot.diagnosis().filter(it -> it.conclusion().isLoad()).isPresent();
    return isLoad && TurnAdvice.wholeTurns(snapshot.traces()).isEmpty()
        ? ForecastText.advice(report)
        : Optional.empty();
  }

  private static Optional<String> next(Iterator<String> sentences) {
    return sentences.hasNext() ? Optional.of(sentences.next()) : Optional.empty();
  }
}
