package io.llmlatency.cli;

import static java.util.Objects.requireNonNull;

import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.report.Rules;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.floor.Floors;
import io.llmlatency.objective.Objective;
import io.llmlatency.objective.Objectives;
import io.llmlatency.timeout.Hop;
import io.llmlatency.timeout.TimeoutCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings of the library's rules, which all commands share. */
final class RuleOptions {
  @Option(
      names = "--slo",
      paramLabel = "OBJECTIVE",
      description =
          "An objective, such as 'ttft.p95<1.5s' or 'chat:duration.p99<20s'. A miss gives exit status 1. Repeatable.")
  List<Objective> objectives = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "HOP",
      description =
          "A timeout on the calls' way: NAME=total:10s, NAME=idle:60s or a preset such as nginx. Repeatable.")
  private List<Hop> hops = new ArrayList<>();

  @Option(
      names = "--window",
      paramLabel = "TIME",
      description = "The window of trend alerts (default: 5min).")
  private Duration window = Duration.ofMinutes(5);

  @Option(
      names = "--tolerance",
      paramLabel = "PERCENT",
      description = "How much worse a phase must be to raise an alert (default: 30).")
  private int tolerance = 30;

  @Option(
      names = "--alternative",
      paramLabel = "MODEL=TIME",
      description = "A model that you could switch to, and its time per token, such as small=4ms.")
  private @Nullable String alternative;

  @Option(names = "--floors", paramLabel = "FILE", description = "Start from saved floors.")
  @Nullable Path floors;

  Rules rules() {
    Objectives.Builder compliance = Objectives.builder().wholeRun();
    TimeoutCheck.Builder timeouts = TimeoutCheck.builder().wholeRun().logWarnings(false);
    objectives.forEach(compliance::add);
    objectives.forEach(timeouts::objective);
    hops.forEach(timeouts::hop);
    return new Rules(compliance, alerts(), timeouts, diagnoser(), loadFloors());
  }

  private TrendAlerts.Builder alerts() {
    double rise = Ranges.check("--tolerance", tolerance, 1, 1_000) / 100.0;
    try {
      return TrendAlerts.builder().window(window).tolerance(rise).logWarnings(false);
    } catch (IllegalArgumentException e) {
      throw new UserError("--window: " + e.getMessage());
    }
  }

  private Diagnoser.Builder diagnoser() {
    Diagnoser.Builder diagnoser = Diagnoser.builder().wholeRun();
    if (alternative == null) {
      return diagnoser;
    }
    int equals = alternative.lastIndexOf('=');
    try {
      return diagnoser.alternative(
          alternative.substring(0, Math.max(0, equals)),
          Ranges.time(alternative.substring(equals + 1)));
    } catch (IllegalArgumentException e) {
      throw new UserError(
          "--alternative must be a model and its time per token, such as small=4ms");
    }
  }

  private Floors loadFloors() {
    try {
      return floors == null ? new Floors(Map.of()) : Floors.load(floors);
    } catch (IOException e) {
      throw UserError.cannot("read", requireNonNull(floors), e);
    }
  }
}
