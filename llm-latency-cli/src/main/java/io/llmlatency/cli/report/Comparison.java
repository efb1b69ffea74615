package io.llmlatency.cli.report;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.llmlatency.cli.comparison.FigureChange;
import io.llmlatency.cli.comparison.StepComparison;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.internal.report.Figures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The later targets of a probe against its first, or a run against an earlier one. The first, or
 * the earlier, is called A.
 *
 * @param targets what each letter stands for
 * @param steps each later target against A, load by load
 * @param workload the earlier run's workload; null for the targets of one probe
 * @param total the earlier run's figures; null likewise
 * @param warnings how the workloads differ, in sentences
 */
@JsonPropertyOrder({"conclusions", "verdicts"}) // Methods have no order of their own.
public record Comparison(
    Map<String, String> targets,
    List<StepComparison> steps,
    @Nullable Workload workload,
    @Nullable Figures total,
    List<String> warnings) {

  private static final String FIRST = "A";
  private static final String SECOND = "B";

  /** A verdict, with the target and the load that it is about. */
  record Entry(String target, @Nullable String load, @JsonUnwrapped FigureChange change) {}

  /** Compares the targets of a probe. Null unless it had several. */
  static @Nullable Comparison ofTargets(StepTallies run) {
    List<StepComparison> steps = new ArrayList<>();
    for (Step step : run.steps()) {
      Step baseline = step.withTarget(FIRST);
      if (step.target() != null && !step.equals(baseline) && run.steps().contains(baseline)) {
        String load = step.withTarget(null).scenario();
        steps.add(
            StepComparison.of(load, run.side(baseline, FIRST), run.side(step, step.target())));
      }
    }
    return steps.isEmpty() ? null : new Comparison(run.targets, steps, null, null, List.of());
  }

  /** Compares two runs step by step or, if they have no step in common, as wholes. */
  static Comparison ofRuns(RunTally earlier, RunTally now) {
    StepTallies before = earlier.steps;
    StepTallies after = now.steps;
    List<Step> common = after.steps().stream().filter(before.steps()::contains).toList();
    List<StepComparison> steps = new ArrayList<>();
    for (Step step : common) {
      steps.add(
          StepComparison.of(step.scenario(), before.side(step, FIRST), after.side(step, SECOND)));
    }
    if (common.isEmpty()) {
      steps.add(StepComparison.of(null, before.allCalls(FIRST), after.allCalls(SECOND)));
    }
    List<String> warnings = WorkloadText.differences(earlier.workload, now.workload);
    String unmatched =
        Stream.concat(before.steps().stream(), after.steps().stream())
            .filter(step -> !common.contains(step))
            .map(Step::scenario)
            .collect(joining("; "));
    if (!unmatched.isEmpty()) {
      warnings.add("Only one run has these steps: " + unmatched + ".");
    }
    Map<String, String> targets = new TreeMap<>();
    targets.put(FIRST, "the earlier run's calls" + earlier.workload.subject());
    targets.put(SECOND, "this run's calls" + now.workload.subject());
    return new Comparison(targets, steps, earlier.workload, earlier.total(), warnings);
  }

  /** Whether there is more than one load. */
  boolean hasSeveralLoads() {
    return steps.stream().map(StepComparison::load).distinct().count() > 1;
  }

  /** For each later target, the heaviest step that either side sustains, or else the lightest. */
  List<StepComparison> decisiveSteps() {
    Map<String, StepComparison> byTarget = new LinkedHashMap<>();
    for (StepComparison step : steps) {
      if (!step.before().unsustainable()
          || !step.after().unsustainable()
          || !byTarget.containsKey(step.after().name())) {
        byTarget.put(step.after().name(), step);
      }
    }
    return List.copyOf(byTarget.values());
  }

  /** One sentence for each later target. */
  @JsonProperty
  List<String> conclusions() {
    return decisiveSteps().stream().map(step -> step.conclusion(hasSeveralLoads())).toList();
  }

  @JsonProperty
  List<Entry> verdicts() {
    return steps.stream()
        .flatMap(
            step ->
                step.changes().stream()
                    .map(change -> new Entry(step.after().name(), step.load(), change)))
        .toList();
  }
}
