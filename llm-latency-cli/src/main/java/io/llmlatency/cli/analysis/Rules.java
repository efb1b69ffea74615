package io.llmlatency.cli.analysis;

import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.objective.Objectives;
import io.llmlatency.timeout.TimeoutCheck;

/** The library's rules as the options set them up. A report builds each as often as it needs. */
public record Rules(
    Objectives.Builder objectives,
    TrendAlerts.Builder alerts,
    TimeoutCheck.Builder timeouts,
    Diagnoser.Builder diagnoser) {}
