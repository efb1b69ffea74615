package io.llmlatency.cli.report;

import io.llmlatency.alert.Statistic;
import io.llmlatency.alert.Traffic;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.Durations;
import io.llmlatency.objective.Compliance;
import io.llmlatency.timeout.LimitKind;
import io.llmlatency.timeout.TimeoutFinding;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The results of the library's rules. */
public final class Findings {
  private Findings() {}

  /** How calls fared against one objective; see {@link Compliance}. */
  public record Objective(
      String objective,
      Compliance.Status status,
      double target,
      @Nullable Double compliance,
      @Nullable Double observedMs,
      long good,
      long slow,
      long failed,
      long unmeasured,
      long retriedAttempts,
      boolean enoughCalls) {

    public static Objective of(Compliance result) {
      return new Objective(
          result.objective().toString(),
          result.status(),
          result.objective().target(),
          result.share().orElse(null),
          Spread.millis(result.observed()),
          result.good(),
          result.slow(),
          result.failed(),
          result.unmeasured(),
          result.retriedAttempts(),
          result.hasEnoughCalls());
    }

    public boolean met() {
      return status == Compliance.Status.MET;
    }
  }

  /** A phase that became slower than its baseline. */
  public record Alert(
      Phase phase,
      boolean estimated,
      String scenario,
      @Nullable String endpoint,
      @Nullable String model,
      Statistic statistic,
      double baselineMs,
      double currentMs,
      Instant startedAt,
      @Nullable Instant clearedAt,
      String text) {

    public static Alert of(io.llmlatency.alert.Alert alert) {
      Traffic traffic = alert.traffic();
      return new Alert(
          alert.phase(),
          alert.estimated(),
          traffic.scenario(),
          traffic.endpoint().orElse(null),
          traffic.model().orElse(null),
          alert.statistic(),
          Durations.toMillis(alert.baseline()),
          Durations.toMillis(alert.current()),
          alert.startedAt(),
          alert.clearedAt().orElse(null),
          alert.toString());
    }
  }

  /** A {@link TimeoutFinding}, which is current if it holds for its scenario's latest calls. */
  public record Timeout(
      String hop,
      TimeoutFinding.Kind kind,
      TimeoutFinding.Severity severity,
      String scenario,
      @Nullable LimitKind limitKind,
      @Nullable Double limitMs,
      @Nullable Double neededMs,
      TimeoutFinding.Basis basis,
      @Nullable Double shareAtRisk,
      @Nullable Double suggestedMs,
      boolean current,
      String text) {

    public static Timeout of(TimeoutFinding finding, boolean current) {
      return new Timeout(
          finding.hop(),
          finding.kind(),
          finding.severity(),
          finding.scenario(),
          finding.limitKind().orElse(null),
          Spread.millis(finding.limit()),
          Spread.millis(finding.needed()),
          finding.basis(),
          finding.shareAtRisk().orElse(null),
          Spread.millis(finding.suggested()),
          current,
          finding.message());
    }
  }
}
