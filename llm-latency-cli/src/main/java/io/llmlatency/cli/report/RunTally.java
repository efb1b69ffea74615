package io.llmlatency.cli.report;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.cli.io.Logs;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.internal.report.Figures;
import io.llmlatency.stats.Percentiles;
import org.jspecify.annotations.Nullable;

/** What a comparison needs of a run, and so all that is kept of an earlier one. Not thread-safe. */
public final class RunTally {
  final Percentiles percentiles = Analysis.wholeRun();
  final Workload workload = new Workload();
  final StepTallies steps;

  RunTally(Rules rules, boolean comparedWithAnotherRun) {
    this.steps = new StepTallies(rules.objectives(), comparedWithAnotherRun);
  }

  /** Replays an earlier run. */
  public static RunTally of(Logs logs, Rules rules) {
    RunTally run = new RunTally(rules, /* comparedWithAnotherRun= */ true);
    try (LlmLatency latency = rules.library(rules.timeouts().build()).build()) {
      logs.replay(
          latency,
          entry -> {
            String scenario = entry.call().request().scenario();
            if (!scenario.equals(Step.CALIBRATION)) {
              run.add(entry.call(), Step.parse(scenario).orElse(null));
            }
          });
    }
    return run;
  }

  void add(CallRecord call, @Nullable Step step) {
    percentiles.onCall(call);
    workload.add(call);
    steps.add(call, step);
  }

  Figures total() {
    return Figures.withRates(percentiles.snapshot().total());
  }
}
