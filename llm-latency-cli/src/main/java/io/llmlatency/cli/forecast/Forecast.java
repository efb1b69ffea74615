package io.llmlatency.cli.forecast;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import org.jspecify.annotations.Nullable;

/**
 * The estimate for a log's calls at a multiple of their rate.
 *
 * @param unsustainable whether the queue would grow without end. Any figures are then those of the
 *     log's calls alone
 * @param reason why there are no figures
 */
public record Forecast(
    double scale,
    @JsonUnwrapped @Nullable Times duration,
    @Nullable Times ttft,
    boolean unsustainable,
    @Nullable String reason) {

  /** The P50 and the P95 of a figure, each with its interval. */
  public record Times(
      double p50Ms,
      double p50LowMs,
      double p50HighMs,
      double p95Ms,
      double p95LowMs,
      double p95HighMs) {}
}
