package io.llmlatency.cli.report;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.llmlatency.call.Figure;
import io.llmlatency.cli.comparison.StepComparison;
import io.llmlatency.cli.forecast.Capacity;
import io.llmlatency.cli.forecast.Forecast;
import io.llmlatency.internal.report.Figures;
import io.llmlatency.objective.Compliance;
import io.llmlatency.report.Snapshot;
import io.llmlatency.stats.Summary;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is known about a run or a log: the library's snapshot, and what only a whole run shows.
 *
 * @param snapshot the percentiles, objectives, alerts, timeout findings and diagnosis
 * @param total the snapshot's figures for all calls
 * @param period the part of the logs that is reported on, if not all
 * @param timeline the history, in fewer intervals
 * @param workload what was asked of the servers
 * @param loadCurves how the figures change with the load
 * @param forecast the figures at each multiple of the rate that was asked for
 * @param capacity what more capacity or more traffic would do, unless the calls are a sweep
 * @param history the figures interval by interval
 * @param marks when in that history something changed
 * @param prompts a sample of first tokens by prompt size, and the floors
 * @param distributions the histograms of the main figures
 * @param apart the warm-up and the calibration, which count nowhere else
 * @param comparison the verdicts against an earlier run, or among the targets of a probe
 * @param unsustainableSteps the steps whose queue was still growing at their end
 * @param notes what limits the figures, in sentences
 * @param calibrationWarning says so if a calibration did not meet an idle server
 */
public record Report(
    @JsonIgnore Snapshot snapshot,
    @JsonIgnore Figures total,
    @Nullable Period period,
    @JsonIgnore List<Summary> timeline,
    Workload workload,
    List<LoadCurve> loadCurves,
    @Nullable List<Forecast> forecast,
    @Nullable Capacity capacity,
    List<Charts.Interval> history,
    List<Charts.Mark> marks,
    PromptSample.Chart prompts,
    Map<Figure, List<Charts.Bin>> distributions,
    List<Uncounted> apart,
    @Nullable Comparison comparison,
    List<String> unsustainableSteps,
    List<String> notes,
    @Nullable String calibrationWarning) {

  /** Calls that are reported by themselves. */
  public record Uncounted(String name, Figures figures) {}

  /** The sentence on what twice the capacity would buy, or null unless a forecast shows a gain. */
  @JsonProperty
  public @Nullable String capacityAdvice() {
    return ForecastText.advice(this).orElse(null);
  }

  /** The curves of a probe's steps, without those that a log's calls in flight give. */
  List<LoadCurve> sweeps() {
    return loadCurves.stream().filter(LoadCurve::isSweep).toList();
  }

  /** Whether no call was counted. */
  public boolean hasNoCalls() {
    return total.summary().calls() == 0;
  }

  /** Whether a comparison finds a later target slower, or failing more often. */
  public boolean regressed() {
    return comparison != null && comparison.steps().stream().anyMatch(StepComparison::regressed);
  }

  /** Whether the total holds the calls of several targets, and so describes none of them. */
  public boolean poolsTargets() {
    return comparison != null && comparison.workload() == null;
  }

  /** Whether an objective was missed or had no call to judge, or every call failed. */
  public boolean failed() {
    Summary calls = total.summary();
    return snapshot.objectives().stream()
            .flatMap(results -> results.objectives().stream())
            .anyMatch(result -> result.status() != Compliance.Status.MET)
        || aTargetMissedAnObjective()
        || (calls.calls() > 0 && calls.failures() == calls.calls());
  }

  /** A fast target's calls can hide a slow one's in the total. */
  private boolean aTargetMissedAnObjective() {
    return comparison != null
        && poolsTargets()
        && comparison.steps().stream()
            .flatMap(step -> Stream.of(step.before(), step.after()))
            .anyMatch(side -> Boolean.FALSE.equals(side.meetsObjectives()));
  }
}
