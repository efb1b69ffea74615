package io.llmlatency.cli.report;

import io.llmlatency.call.Figure;
import io.llmlatency.stats.Dimension;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that is known about a run or a log.
 *
 * @param workload what was asked of the servers
 * @param diagnosis where the time goes; null if no call succeeded
 * @param total the figures of all calls
 * @param loadCurves how the figures change with the load
 * @param groups the figures by each dimension
 * @param history the figures interval by interval
 * @param prompts a sample of first tokens by prompt size, and the floors
 * @param distributions the histograms of the main figures
 * @param objectives how each objective fared
 * @param goodput calls per second that met every objective; null with no objectives
 * @param alerts the phases that became slower
 * @param workloadChanges the prompts and answers that became longer, in sentences
 * @param judgedWindows how many windows had a baseline; with none, no alert was possible
 * @param timeouts the timeouts that do not fit the calls
 * @param apart the figures of the warm-up and the calibration, which count nowhere else
 * @param comparison the differences from an earlier run, if one was named
 * @param notes what limits the figures, in sentences
 */
public record Report(
    Workload workload,
    @Nullable Verdict diagnosis,
    Figures total,
    List<LoadCurve> loadCurves,
    Map<Dimension, List<Figures.Named>> groups,
    List<Charts.Interval> history,
    Charts.Prompts prompts,
    Map<Figure, List<Charts.Bin>> distributions,
    List<Findings.Objective> objectives,
    @Nullable Double goodput,
    List<Findings.Alert> alerts,
    List<String> workloadChanges,
    long judgedWindows,
    List<Findings.Timeout> timeouts,
    List<Figures.Named> apart,
    @Nullable Comparison comparison,
    List<String> notes) {

  /** Whether an objective was missed or had no call to judge, or every call failed. */
  public boolean failed() {
    return objectives.stream().anyMatch(objective -> !objective.met())
        || (total.calls() > 0 && total.failures() == total.calls());
  }
}
