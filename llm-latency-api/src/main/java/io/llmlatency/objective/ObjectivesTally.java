package io.llmlatency.objective;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.aggregation.Tally;
import io.llmlatency.internal.aggregation.TimeSpan;
import io.llmlatency.internal.aggregation.Window;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The results of some calls against every objective, and how many of them met all of theirs. */
final class ObjectivesTally implements Tally<ObjectivesTally> {
  private final List<Scope> scopes;
  private final List<ComplianceTally> byObjective;
  private final TimeSpan span = new TimeSpan();
  private long good;
  private long missed;

  /** An objective, and the scenarios that are exempt from it by having a looser one. */
  record Scope(Objective objective, Set<String> exempt) {
    static Scope of(Objective objective, Collection<Objective> all) {
      return new Scope(
          objective,
          all.stream()
              .filter(other -> other.loosens(objective))
              .flatMap(other -> other.scenario().stream())
              .collect(Collectors.toUnmodifiableSet()));
    }

    boolean covers(String scenario) {
      return !objective.judgesTurns()
          && objective.scenario().map(scenario::equals).orElse(!exempt.contains(scenario));
    }

    /** A turn goes by its own name, and by the scenario of its last call. */
    boolean covers(TurnRecord turn) {
      List<String> names = List.of(turn.name(), turn.scenario());
      return objective.judgesTurns()
          && objective.scenario().map(names::contains).orElse(Collections.disjoint(exempt, names));
    }
  }

  ObjectivesTally(List<Scope> scopes) {
    this.scopes = scopes;
    this.byObjective =
        scopes.stream().map(scope -> new ComplianceTally(scope.objective())).toList();
  }

  @Override
  public void add(CallRecord call) {
    boolean measured = false;
    boolean misses = false;
    for (int i = 0; i < scopes.size(); i++) {
      if (scopes.get(i).covers(call.request().scenario())) {
        CallResult result = byObjective.get(i).add(call);

        measured |= result != CallResult.UNMEASURED;
        misses |= result.isMiss();
      }
    }
    span.add(call);
    if (misses) {
      missed++;
    } else if (measured) {
      good++;
    }
  }

  /** Goodput is of calls, so a turn counts only for its objectives. */
  void add(TurnRecord turn) {
    for (int i = 0; i < scopes.size(); i++) {
      if (scopes.get(i).covers(turn)) {
        byObjective.get(i).add(turn);
      }
    }
  }

  /** Stops counting a failure that was retried. */
  void retract(RetryMatcher.Failure failure) {
    boolean covered = false;
    for (int i = 0; i < scopes.size(); i++) {
      if (scopes.get(i).covers(failure.scenario())) {
        byObjective.get(i).retractFailure();
        covered = true;
      }
    }
    missed -= covered ? 1 : 0;
  }

  @Override
  public void addAll(ObjectivesTally other) {
    for (int i = 0; i < byObjective.size(); i++) {
      byObjective.get(i).addAll(other.byObjective.get(i));
    }
    span.addAll(other.span);
    good += other.good;
    missed += other.missed;
  }

  ObjectiveSnapshot snapshot(Window window, Instant now) {
    return new ObjectiveSnapshot(
        byObjective.stream().map(ComplianceTally::compliance).toList(),
        good + Math.max(0, missed),
        good,
        window.period(span, now).perSecond((double) good));
  }
}
