package io.llmlatency.cli.report;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.cli.comparison.Side;
import io.llmlatency.cli.comparison.StepTally;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.objective.Objectives;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the calls that are compared, by step and target. Not thread-safe. */
final class StepTallies {
  static final int MAX_STEPS = 256;

  /** The model and the endpoint of each target of a probe that had several. */
  final Map<String, String> targets = new TreeMap<>();

  private final Map<Step, StepTally> steps = new TreeMap<>(Step.ORDER);
  private final Objectives.Builder objectives;
  private final @Nullable StepTally allCalls;
  private @Nullable StepTally inTurn;

  StepTallies(Objectives.Builder objectives, boolean comparedWithAnotherRun) {
    this.objectives = objectives;
    this.allCalls = comparedWithAnotherRun ? newTally(/* openLoop= */ false) : null;
  }

  void add(CallRecord call, @Nullable Step step) {
    if (allCalls != null) {
      allCalls.add(call);
    }
    if (step == null
        || (step.target() == null && allCalls == null)
        || (steps.size() == MAX_STEPS && !steps.containsKey(step))) {
      return;
    }
    StepTally tally = steps.computeIfAbsent(step, unused -> newTally(step.load().isOpen()));
    if (inTurn != null && inTurn != tally) {
      inTurn.endTurn();
    }
    tally.add(call);
    if (step.target() != null) {
      inTurn = tally;
      targets.computeIfAbsent(step.target(), unused -> describe(call.request()));
    }
  }

  /** Returns the steps, by prompt size, load and target. */
  Set<Step> steps() {
    return steps.keySet();
  }

  /** Returns the targets' steps whose queue was still growing at their end. */
  Stream<Step> unsustainable() {
    return steps().stream().filter(step -> step.target() != null && side(step, "").unsustainable());
  }

  /** Returns one step's calls, under a letter. */
  Side side(Step step, String name) {
    StepTally first = step.target() == null ? null : steps.get(step.withTarget("A"));
    int rounds = first == null ? 1 : Plan.roundsOf(first.turns());
    return requireNonNull(steps.get(step)).side(name, rounds);
  }

  /** Returns all calls of a run that is compared with another. */
  Side allCalls(String name) {
    return requireNonNull(allCalls).side(name, /* rounds= */ 0);
  }

  private StepTally newTally(boolean openLoop) {
    return new StepTally(objectives.build(), openLoop, /* compared= */ true);
  }

  private static String describe(CallRequest request) {
    return Formats.name(request.model().orElse("unknown"))
        + request.endpoint().map(at -> " at " + Formats.name(at)).orElse("");
  }
}
