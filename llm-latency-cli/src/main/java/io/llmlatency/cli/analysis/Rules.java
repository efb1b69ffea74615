package io.llmlatency.cli.analysis;

import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.objective.Objective;
import io.llmlatency.objective.Objectives;
import io.llmlatency.timeout.Hop;
import io.llmlatency.timeout.TimeoutCheck;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the library's rules, each of which covers the whole run.
 *
 * @param objectives the objectives
 * @param hops the declared timeouts
 * @param window the length of a window for trend alerts
 * @param tolerance the share by which a phase must be worse to raise one
 * @param alternative a model that could be used instead
 */
public record Rules(
    List<Objective> objectives,
    List<Hop> hops,
    Duration window,
    double tolerance,
    @Nullable Alternative alternative) {

  /** A model, and its time per output token. */
  public record Alternative(String name, Duration timePerToken) {}

  Objectives newObjectives() {
    Objectives.Builder builder = Objectives.builder().wholeRun();
    objectives.forEach(builder::add);
    return builder.build();
  }

  TrendAlerts.Builder alerts() {
    return TrendAlerts.builder().window(window).tolerance(tolerance).logWarnings(false);
  }

  TimeoutCheck newTimeoutCheck() {
    TimeoutCheck.Builder builder = TimeoutCheck.builder().wholeRun().logWarnings(false);
    hops.forEach(builder::hop);
    objectives.forEach(builder::objective);
    return builder.build();
  }

  Diagnoser newDiagnoser() {
    Diagnoser.Builder builder = Diagnoser.builder().wholeRun();
    if (alternative != null) {
      builder.alternative(alternative.name(), alternative.timePerToken());
    }
    return builder.build();
  }
}
