package io.llmlatency.objective;

import java.util.List;

/**
 * The results of all the objectives.
 *
 * @param objectives one entry for each objective, in the order in which they were added
 * @param judgedCalls calls that at least one objective judged
 * @param goodCalls those of them that were within the limit of every objective that judged them
 * @param goodput good calls per second
 */
public record ObjectiveSnapshot(
    List<Compliance> objectives, long judgedCalls, long goodCalls, double goodput) {
  /** Copies the list. */
  public ObjectiveSnapshot {
    objectives = List.copyOf(objectives);
  }

  /** Whether any objective is {@link Compliance.Status#MISSED}. */
  public boolean anyMissed() {
    return objectives.stream().anyMatch(each -> each.status() == Compliance.Status.MISSED);
  }
}
