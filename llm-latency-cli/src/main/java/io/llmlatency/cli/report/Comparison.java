package io.llmlatency.cli.report;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.llmlatency.cli.comparison.FigureChange;
import io.llmlatency.cli.comparison.StepComparison;
import io.llmlatency.cli.comparison.StepTallies;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.report.Figures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  /** One of two runs. */
  public record Run(Workload workload, Figures total, StepTallies tallies) {
    private String describe(String which) {
      return which + workload.subject();
    }
  }

  /** Compares the targets of a probe, if it had several. */
  public static Optional<Comparison> ofTargets(StepTallies run) {
    List<Step> all = run.steps();
    List<StepComparison> steps = new ArrayList<>();
    for (Step step : all) {
      Step baseline = step.withTarget(FIRST);
      if (step.target() != null && !step.equals(baseline) && all.contains(baseline)) {
        steps.add(
            StepComparison.of(
                step.withTarget(null).scenario(),
                run.side(baseline, FIRST),
                run.side(step, step.target())));
      }
    }
    return steps.isEmpty()
        ? Optional.empty()
        : Optional.of(new Comparison(run.targets(), steps, null, null, List.of()));
  }

  /** Compares two runs step by step or, if they have no step in common, as wholes. */
  public static Comparison ofRuns(Run earlier, Run now) {
    List<Step> common =
        now.tallies().steps().stream().filter(earlier.tallies().steps()::contains).toList();
    List<StepComparison> steps = new ArrayList<>();
    for (Step step : common) {
      steps.add(
          StepComparison.of(
              step.scenario(),
              earlier.tallies().side(step, FIRST),
              now.tallies().side(step, SECOND)));
    }
    if (common.isEmpty()) {
      steps.add(
          StepComparison.of(
              null, earlier.tallies().allCalls(FIRST), now.tallies().allCalls(SECOND)));
    }
    List<String> warnings =
        new ArrayList<>(WorkloadDifferences.of(earlier.workload(), now.workload()));
    List<String> unmatched =
        Stream.concat(earlier.tallies().steps().stream(), now.tallies().steps().stream())
            .filter(step -> !common.contains(step))
            .map(Step::scenario)
            .toList();
    if (!unmatched.isEmpty()) {
      warnings.add("Only one run has these steps: " + String.join("; ", unmatched) + ".");
    }
    Map<String, String> targets =
        new TreeMap<>(
            Map.of(
                FIRST,
                earlier.describe("the earlier run's calls"),
                SECOND,
                now.describe("this run's calls")));
    return new Comparison(targets, steps, earlier.workload(), earlier.total(), warnings);
  }

  /** Whether a later target is slower in a main figure, or fails more often, at any load. */
  public boolean regressed() {
    return steps.stream().anyMatch(StepComparison::regressed);
  }

  /** Whether this compares the targets of one probe, whose figures mean little when pooled. */
  public boolean withinOneRun() {
    return workload == null;
  }

  /** Whether there is more than one load. */
  public boolean hasSeveralLoads() {
    return steps.stream().map(StepComparison::load).distinct().count() > 1;
  }

  /** For each later target, the heaviest step that either side sustains, or else the lightest. */
  public List<StepComparison> decisiveSteps() {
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
  public List<String> conclusions() {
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
