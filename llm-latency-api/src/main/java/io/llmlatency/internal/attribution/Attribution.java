package io.llmlatency.internal.attribution;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.floor.Estimate;
import io.llmlatency.internal.floor.FloorLearner;
import io.llmlatency.internal.floor.ModelHistory;
import io.llmlatency.internal.floor.Reading;
import io.llmlatency.internal.floor.Sample;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Attributes the time that a call's {@link Measurement} leaves open, with its model's floor. Only
 * {@link #readAgainst} touches what calls share.
 */
final class Attribution {
  private final Evidence evidence;
  private final boolean modelReasonsUnseen;
  private final Measurement measured;
  private final PhaseCutter phases;
  private final CallRecord.Builder record;
  private final boolean atServer;
  private @Nullable Sample sample;
  private @Nullable Estimate estimate;
  private @Nullable Reading reading;
  private Duration beyondFloor = Duration.ZERO;
  private boolean isWork;

  Attribution(Evidence evidence, boolean modelReasonsUnseen) {
    this.evidence = evidence;
    this.modelReasonsUnseen = modelReasonsUnseen;
    this.measured = Measurer.measure(evidence, modelReasonsUnseen);
    this.phases = new PhaseCutter(measured);
    this.record = CallRecord.builder(evidence).split(Split.UNKNOWN);
    this.atServer = Network.wasCrossed(evidence);
    this.sample = atServer ? Sampling.of(evidence, measured).orElse(null) : null;
  }

  /** What the measurement assumed. */
  boolean modelReasonsUnseen() {
    return modelReasonsUnseen;
  }

  /** Reads the call against the calls before it, and adds it to them. */
  void readAgainst(ModelHistory history) {
    Sample call = sample == null ? null : history.withPrompt(evidence, sample);
    sample = call;
    history.ended(evidence, call, measured.reasoning());
    FloorLearner ofModel = call == null ? null : history.learnerFor(evidence).orElse(null);
    if (call == null || ofModel == null) {
      return;
    }
    FloorLearner learner = ofModel.forKind(call.clues().kind());
    estimate = learner.estimate(call);
    reading = Sampling.coversDecode(call, measured) ? ofModel.reading(call) : null;
    if (measured.isForLearning() && call.showsTheModel()) {
      learner.learn(call);
    }
  }

  /** Takes the same evidence, with the call's place among the others. */
  CallRecord conclude(Evidence inOrder, boolean promptsAlike) {
    if (atServer && measured.isReported()) {
      cutUnreported();
    }
    if (sample != null && estimate != null) {
      apply(estimate, sample);
    } else if (atServer && !measured.isReported()) {
      leaveUnsplit(measured.obstacle().orElse(UnsplitReason.UNKNOWN_PROMPT_SIZE));
    }
    if (!measured.routerQueue().isZero()) {
      phases.result().merge(Phase.QUEUE, measured.routerQueue(), Duration::plus);
    }
    Set<Flag> flags = EnumSet.noneOf(Flag.class);
    flags.addAll(measured.flags());
    if (promptsAlike) {
      flags.add(Flag.PROMPTS_ALIKE);
    }
    boolean served = sample != null || evidence.reply().outcome() == Outcome.OK;
    CallRecord result =
        record
            .evidence(inOrder)
            .roundTrip(measured.roundTrip().orElse(null))
            .timePerOutputToken(measured.timePerOutputToken().orElse(null))
            .phases(phases.result())
            .flags(flags)
            .workOrLoad(served && !isWork ? afterQueue().minus(beyondFloor) : null)
            .build();
    if (reading != null) {
      reading.attachTo(result);
    }
    return result;
  }

  private void apply(Estimate estimate, Sample sample) {
    if (!measured.isReported()) {
      UnsplitReason obstacle = estimate.obstacle();
      if (obstacle == null) {
        cutAsEstimated(estimate, sample);
      } else {
        leaveUnsplit(
            obstacle == UnsplitReason.NO_FLOOR ? measured.obstacle().orElse(obstacle) : obstacle);
      }
    }
    record.floor(estimate.floor());
    if (estimate.unloaded() != null && Sampling.coversDecode(sample, measured)) {
      addLoad(estimate.unloaded());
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

  private void cutAsEstimated(Estimate estimate, Sample sample) {
    Duration unseen = Durations.ofMillis(estimate.unseenDecode());
    if (measured.obstacle().isPresent()) {
      unseen = Durations.excess(unseen, measured.phase(Phase.DECODE));
    } else if (sample.size().unseen() > 0) {
      phases.giveBack(Phase.DECODE, measured.extrapolated());
    }
    // Long whole answers may not show their prefill at all. It is then absent, and not zero.
    if (estimate.queueOrPrefill() > 0) {
      phases.cut(Phase.SERVER, Durations.ofMillis(estimate.queueOrPrefill()));
      record.unsplitReason(UnsplitReason.QUEUE_OR_PREFILL);
    }
    if (estimate.prefill() > 0 || (sample.size().unseen() == 0 && estimate.queueOrPrefill() == 0)) {
      phases.cut(Phase.PREFILL, Durations.ofMillis(estimate.prefill()));
    }
    phases.cut(Phase.DECODE, unseen);
    phases.cutRest(Phase.QUEUE);
    record.split(Split.ESTIMATED);
  }

  private void leaveUnsplit(UnsplitReason reason) {
    phases.cutRest(Phase.SERVER);
    record.unsplitReason(reason);
  }

  /** Slowdown can be told from the rest of the load only where the queue is known. */
  private void addLoad(Estimate.Unloaded unloaded) {
    record.unloadedTime(unloaded.time());
    isWork = unloaded.isWork();
    if (phases.result().containsKey(Phase.QUEUE)) {
      // Unsplit time holds whichever of prefill and decode the server did not report.
      boolean bothKnown =
          measured.phases().containsKey(Phase.PREFILL) && measured.obstacle().isEmpty();
      Duration unsplit = bothKnown ? Duration.ZERO : phases.of(Phase.SERVER);
      Duration taken = phases.of(Phase.PREFILL).plus(phases.of(Phase.DECODE)).plus(unsplit);
      beyondFloor = unloaded.slowdownIn(taken);
      record.slowdown(beyondFloor);
    } else {
      beyondFloor = Durations.excess(afterQueue(), unloaded.time());
    }
  }

  private Duration afterQueue() {
    return phases.of(Phase.PREFILL).plus(phases.of(Phase.SERVER)).plus(phases.of(Phase.DECODE));
  }
}
