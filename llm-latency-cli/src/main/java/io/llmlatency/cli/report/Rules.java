package io.llmlatency.cli.report;

import io.llmlatency.LlmLatency;
import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.floor.Floors;
import io.llmlatency.objective.Objectives;
import io.llmlatency.timeout.TimeoutCheck;
import java.util.Map;

/** The library's rules and floors, as the options set them up for each run that is read. */
public record Rules(
    Objectives.Builder objectives,
    TrendAlerts.Builder alerts,
    TimeoutCheck.Builder timeouts,
    Diagnoser.Builder diagnoser,
    Floors floors) {

  public Rules withoutFloors() {
    return new Rules(objectives, alerts, timeouts, diagnoser, new Floors(Map.of()));
  }

  /** Returns a builder with these floors. Without a timeout check it would add one that logs. */
  LlmLatency.Builder library(TimeoutCheck timeouts) {
    return LlmLatency.builder().floors(floors).listener(timeouts);
  }
}
