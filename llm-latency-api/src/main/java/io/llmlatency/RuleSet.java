package io.llmlatency;

import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.call.CallListener;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.internal.metrics.ServerState;
import io.llmlatency.objective.Objective;
import io.llmlatency.objective.Objectives;
import io.llmlatency.stats.Percentiles;
import io.llmlatency.timeout.TimeoutCheck;
import io.llmlatency.trace.Traces;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The rules that a builder adds to the user's listeners. The core itself knows no rule. */
final class RuleSet {
  private final List<Objective> objectives = new ArrayList<>();
  private boolean defaults;

  void addDefaults() {
    defaults = true;
  }

  void addObjectives(String... texts) {
    objectives.addAll(Arrays.stream(texts).map(Objective::parse).toList());
  }

  /** Returns the rules that the user's listeners lack, and then those listeners. */
  List<CallListener> addTo(List<CallListener> given) {
    List<CallListener> all = new ArrayList<>();
    if (defaults) {
      all.addAll(
          List.of(Percentiles.create(), TrendAlerts.create(), Diagnoser.create(), Traces.create()));
    }
    all.add(TimeoutCheck.create());
    all.add(ServerState.create());
    all.removeIf(rule -> given.stream().anyMatch(rule.getClass()::isInstance));
    if (!objectives.isEmpty()) {
      if (given.stream().anyMatch(Objectives.class::isInstance)) {
        throw new IllegalArgumentException(
            "objectives(...) cannot be combined with an Objectives listener; put them all in one");
      }
      Objectives.Builder builder = Objectives.builder();
      objectives.forEach(builder::add);
      all.add(builder.build());
    }
    all.addAll(given);
    return all;
  }
}
