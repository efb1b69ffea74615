package io.llmlatency.cli.comparison;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.objective.Objectives;
import io.llmlatency.text.Formats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers a run's calls by step and target. Thread-safe. */
public final class StepTallies implements CallListener {
  private static final int MAX_STEPS = 256;

  private final Supplier<Objectives> newObjectives;
  private final Map<Step, StepTally> steps = new LinkedHashMap<>();
  private final Map<String, String> targets = new TreeMap<>();
  private final @Nullable StepTally allCalls;
  private String scenario = "";
  private boolean takesTurns;
  private @Nullable StepTally current;

  /**
   * Creates empty tallies.
   *
   * @param comparedWithAnotherRun whether calls that belong to no step are needed too
   */
  public StepTallies(Supplier<Objectives> newObjectives, boolean comparedWithAnotherRun) {
    this.newObjectives = newObjectives;
    this.allCalls =
        comparedWithAnotherRun ? new StepTally(newObjectives.get(), /* openLoop= */ false) : null;
  }

  @Override
  public synchronized void onCall(CallRecord call) {
    if (allCalls != null) {
      allCalls.add(call);
    }
    if (!call.request().scenario().equals(scenario)) {
      scenario = call.request().scenario();
      if (current != null && takesTurns) {
        current.endTurn();
      }
      Step step = Step.parse(scenario).orElse(null);
      takesTurns = step != null && step.target() != null;
      current = step == null ? null : tally(step, call);
    }
    if (current != null) {
      current.add(call);
    }
  }

  /** Returns the names of the steps whose queue was still growing at their end. */
  public synchronized List<String> unsustainable() {
    return steps().stream()
        .filter(step -> side(step, "").unsustainable())
        .map(Step::scenario)
        .toList();
  }

  /** Returns the model and the endpoint of each target of a probe that had several. */
  public synchronized Map<String, String> targets() {
    return new TreeMap<>(targets);
  }

  /** Returns the steps, by prompt size, load and target. */
  public synchronized List<Step> steps() {
    return steps.keySet().stream().sorted(Step.ORDER).toList();
  }

  /** Returns one step's calls, under a letter. */
  public synchronized Side side(Step step, String name) {
    StepTally first = step.target() == null ? null : steps.get(step.withTarget("A"));
    int rounds = first == null ? 1 : Plan.roundsOf(first.turns());
    return Objects.requireNonNull(steps.get(step)).side(name, rounds);
  }

  /** Returns all calls of a run that is compared with another. */
  public synchronized Side allCalls(String name) {
    return Objects.requireNonNull(allCalls).side(name, /* rounds= */ 1);
  }

  private @Nullable StepTally tally(Step step, CallRecord call) {
    if (steps.size() == MAX_STEPS && !steps.containsKey(step)) {
      return null;
    }
    if (step.target() != null) {
      targets.putIfAbsent(
          step.target(),
          Formats.name(call.request().model().orElse("unknown"))
              + call.request().endpoint().map(at -> " at " + Formats.name(at)).orElse(""));
    }
    return steps.computeIfAbsent(
        step, unused -> new StepTally(newObjectives.get(), step.load() instanceof Load.Open));
  }
}
