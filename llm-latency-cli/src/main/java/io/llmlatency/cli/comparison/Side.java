package io.llmlatency.cli.comparison;

import com.fasterxml.jackson.annotation.JsonIgnore;
import org.jspecify.annotations.Nullable;

/**
 * One target's calls at one load. The rates count only the time of its own turns.
 *
 * @param name its letter
 * @param calls all its calls
 * @param failures those that failed
 * @param callsPerSecond the successful ones a second
 * @param outputTokensPerSecond their output
 * @param goodput the calls a second that met every objective; null with no objectives
 * @param meetsObjectives whether it met them all; null likewise
 * @param unsustainable whether the queue was still growing at the end
 * @param meanCall where the time of the successful calls went; null if there were none
 * @param sample those calls
 */
public record Side(
    String name,
    long calls,
    long failures,
    @Nullable Double callsPerSecond,
    @Nullable Double outputTokensPerSecond,
    @Nullable Double goodput,
    @Nullable Boolean meetsObjectives,
    boolean unsustainable,
    @Nullable MeanCall meanCall,
    @JsonIgnore CallSample sample) {

  /** The 97.5th percentile of the normal distribution. */
  private static final double Z = 1.96;

  double failedShare() {
    return (double) failures / calls;
  }

  /** Whether a larger share of these calls failed than chance explains. */
  boolean failsMoreThan(Side other) {
    double pooled = (double) (failures + other.failures) / (calls + other.calls);
    double error = Math.sqrt(pooled * (1 - pooled) * (1.0 / calls + 1.0 / other.calls));
    return failedShare() - other.failedShare() > Z * error;
  }
}
