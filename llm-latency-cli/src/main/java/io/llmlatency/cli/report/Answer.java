package io.llmlatency.cli.report;

import java.util.ArrayList;
import java.util.List;

/** The sentences that open a report: the snapshot's, with what only a whole run shows. */
final class Answer {
  private static final int CAUSE = 1;
  private static final int ACTION = 2;

  private Answer() {}

  static List<String> of(Report report) {
    if (report.poolsTargets()) {
      return List.of();
    }
    List<String> sentences = new ArrayList<>(report.snapshot().summary());
    if (sentences.size() > CAUSE) {
      // A sweep is run to find the step at which load takes over.
      LoadText.headline(report.loadCurves().stream().filter(LoadCurve::isSweep).toList())
          .ifPresent(takeover -> sentences.set(CAUSE, takeover));
    }
    boolean isLoad =
        report.snapshot().diagnosis().filter(found -> found.conclusion().isLoad()).isPresent();
    if (isLoad && sentences.size() > ACTION) {
      ForecastText.advice(report).ifPresent(howMuch -> sentences.set(ACTION, howMuch));
    }
    return sentences;
  }
}
