package io.llmlatency.alert;

import java.util.List;

/**
 * What the trend alerts have found. Alerts and workload changes are in the order in which they
 * started: the active ones, and the last 1,000 that cleared.
 *
 * @param changes what is different now from the baselines, the worst first
 * @param alerts the phases that are or were slower
 * @param workloadChanges the prompts and answers that are or were longer
 * @param judgedWindows how many windows had a baseline to be judged by. While it is zero, no alert
 *     can have been raised
 * @param unwatchedCalls how many calls were skipped because their key found no room
 */
public record AlertSnapshot(
    List<Change> changes,
    List<Alert> alerts,
    List<WorkloadChange> workloadChanges,
    long judgedWindows,
    long unwatchedCalls) {
  /** Copies the lists. */
  public AlertSnapshot {
    changes = List.copyOf(changes);
    alerts = List.copyOf(alerts);
    workloadChanges = List.copyOf(workloadChanges);
  }

  /** The alerts that have not cleared. */
  public List<Alert> active() {
    return alerts.stream().filter(Alert::isActive).toList();
  }
}
