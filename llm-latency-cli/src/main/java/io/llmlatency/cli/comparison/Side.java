package io.llmlatency.cli.comparison;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.llmlatency.stats.Summary;
import org.jspecify.annotations.Nullable;

/**
 * One target's calls at one load. The rates count only the time of its own turns.
 *
 * @param name its letter
 * @param callsPerSecond its successful calls a second
 * @param outputTokensPerSecond their output
 * @param goodput the calls a second that met every objective; null with no objectives
 * @param meetsObjectives whether it met them all; null likewise
 * @param unsustainable whether the queue was still growing at the end
 * @param summary the figures of all its calls
 * @param sample the successful ones
 */
@JsonPropertyOrder({"name", "calls", "failures", "meanCall"}) // Methods have no order of their own.
public record Side(
    String name,
    @Nullable Double callsPerSecond,
    @Nullable Double outputTokensPerSecond,
    @Nullable Double goodput,
    @Nullable Boolean meetsObjectives,
    boolean unsustainable,
    @JsonIgnore Summary summary,
    @JsonIgnore CallSample sample) {

  /** The 97.5th percentile of the normal distribution. */
  private static final double Z = 1.96;

  @JsonProperty
  public long calls() {
    return summary.calls();
  }

  @JsonProperty
  public long failures() {
    return summary.failures();
  }

  @JsonProperty
  public @Nullable MeanCall meanCall() {
    return MeanCall.of(summary).orElse(null);
  }

  double failedShare() {
    return (double) failures() / calls();
  }

  /** Whether a larger share of these calls failed than chance explains. */
  boolean failsMoreThan(Side other) {
    double pooled = (double) (failures() + other.failures()) / (calls() + other.calls());
    double error = Math.sqrt(pooled * (1 - pooled) * (1.0 / calls() + 1.0 / other.calls()));
    return failedShare() - other.failedShare() > Z * error;
  }
}
