package io.llmlatency.internal.attribution;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.internal.floor.Estimate;
import io.llmlatency.internal.floor.ModelHistory;
import io.llmlatency.internal.floor.ServerWait;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/** Attributes the time that a call's {@link Measurement} leaves open, with its model's floor. */
final class Attribution {
  private final Evidence evidence;
  private final ModelHistory history;
  private final Measurement measured;
  private final Set<Flag> flags = EnumSet.noneOf(Flag.class);
  private final PhaseCutter phases;
  private final CallRecord.Builder record;

  Attribution(Evidence evidence, ModelHistory history, boolean promptsAlike) {
    this.evidence = evidence;
    this.history = history;
    this.measured = Measurer.measure(evidence, history.reasonsUnseen());
    this.phases = new PhaseCutter(measured);
    this.record = CallRecord.builder(evidence).split(Split.UNKNOWN);
    flags.addAll(measured.flags());
    if (promptsAlike) {
      flags.add(Flag.PROMPTS_ALIKE);
    }
  }

  CallRecord conclude() {
    if (Network.wasCrossed(evidence)) {
      cutRest();
    }
    history.ended(evidence, measured.reasoning());
    return record
        .roundTrip(measured.roundTrip().orElse(null))
        .timePerOutputToken(measured.timePerOutputToken().orElse(null))
        .phases(phases.result())
        .flags(flags)
        .build();
  }

  private void cutRest() {
    Optional<ServerWait> wait =
        measured.waitTime().map(time -> history.waitOf(evidence, time, measured.pace()));
    if (measured.isReported()) {
      cutUnreported();
    } else if (wait.isEmpty()) {
      leaveUnsplit(measured.obstacle().orElseThrow());
    } else {
      Estimate estimate = wait.get().estimate();
      estimate
          .prefill()
          .ifPresentOrElse(this::cutAsEstimated, () -> leaveUnsplit(estimate.obstacle()));
    }
    if (measured.teaches()) {
      wait.ifPresent(ServerWait::teach);
    }
  }

  /** What a server's figures leave over is queue only if it has no figure for that. */
  private void cutUnreported() {
    record.split(Split.REPORTED);
    if (measured.obstacle().isEmpty() && !measured.phases().containsKey(Phase.QUEUE)) {
      phases.cutRest(Phase.QUEUE);
    } else if (!measured.rest().isZero() || measured.phases().containsKey(Phase.SERVER)) {
      leaveUnsplit(measured.obstacle().orElse(UnsplitReason.UNREPORTED));
    }
  }

  private void cutAsEstimated(Duration prefill) {
    phases.cut(Phase.PREFILL, prefill);
    phases.cutRest(Phase.QUEUE);
    record.split(Split.ESTIMATED);
  }

  private void leaveUnsplit(UnsplitReason reason) {
    phases.cutRest(Phase.SERVER);
    record.unsplitReason(reason);
  }
}
