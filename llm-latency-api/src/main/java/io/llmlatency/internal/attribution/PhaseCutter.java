package io.llmlatency.internal.attribution;

import io.llmlatency.call.Phase;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/**
 * Cuts phases out of a call's duration. A cut takes no more than is left, so however the evidence
 * contradicts itself, phases are never negative and never add up to more than the whole.
 */
final class PhaseCutter {
  private final Map<Phase, Duration> phases = new EnumMap<>(Phase.class);
  private Duration left;

  PhaseCutter(Duration end) {
    this.left = end;
  }

  /** Goes on from a measurement. */
  PhaseCutter(Measurement measured) {
    this(measured.rest());
    phases.putAll(measured.phases());
  }

  /** Adds up to {@code wanted} to a phase, and returns how much that was. */
  Duration cut(Phase phase, Duration wanted) {
    Duration taken = Durations.min(wanted, left);
    phases.merge(phase, taken, Duration::plus);
    left = left.minus(taken);
    return taken;
  }

  /** Keeps up to {@code wanted} out of all later cuts, and returns how much that was. */
  Duration setAside(Duration wanted) {
    Duration taken = Durations.min(wanted, left);
    left = left.minus(taken);
    return taken;
  }

  /** Takes back some of what was cut for a phase. */
  void giveBack(Phase phase, Duration time) {
    phases.put(phase, of(phase).minus(time));
    left = left.plus(time);
  }

  Duration of(Phase phase) {
    return phases.getOrDefault(phase, Duration.ZERO);
  }

  Duration left() {
    return left;
  }

  void cutRest(Phase phase) {
    cut(phase, left);
  }

  Map<Phase, Duration> result() {
    return phases;
  }
}
