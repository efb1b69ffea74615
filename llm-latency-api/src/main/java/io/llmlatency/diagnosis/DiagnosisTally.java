package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Split;
import io.llmlatency.internal.aggregation.Samples;
import io.llmlatency.internal.aggregation.Tally;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * All that a diagnosis needs to know of some calls. Percentiles do not add up, so each call is also
 * recorded as it would have been under each lever.
 */
@SuppressWarnings("EnumOrdinal") // An index into arrays that stay in this process.
final class DiagnosisTally implements Tally<DiagnosisTally> {
  private static final Lever[] LEVERS = Lever.values();

  final Samples durations = new Samples();
  final Samples paces = new Samples();
  final PhasesByDuration phases = new PhasesByDuration();
  final QueueEvidence queue = new QueueEvidence();
  final @Nullable Alternative alternative;
  private final Samples[] durationsWith = new Samples[LEVERS.length];
  long leftOut;
  long estimated;
  long networkPartial;

  DiagnosisTally(@Nullable Alternative alternative) {
    this.alternative = alternative;
    Arrays.setAll(durationsWith, unused -> new Samples());
  }

  Samples durationsWith(Lever lever) {
    return durationsWith[lever.ordinal()];
  }

  @Override
  public void add(CallRecord call) {
    long micros = call.duration().toNanos() / 1_000;
    if (call.outcome() != Outcome.OK || call.flags().contains(Flag.SLOW_CONSUMER) || micros == 0) {
      leftOut++;
      return;
    }
    durations.add(micros, 1);
    call.timePerOutputToken().ifPresent(paces::add);
    phases.add(call);
    queue.add(call, WhatIf.savedMicros(Lever.CAPACITY, call, alternative));
    for (Lever lever : LEVERS) {
      durationsWith(lever).add(micros - (long) WhatIf.savedMicros(lever, call, alternative), 1);
    }
    estimated += call.split() == Split.ESTIMATED ? 1 : 0;
    networkPartial += call.flags().contains(Flag.NETWORK_PARTIAL) ? 1 : 0;
  }

  @Override
  public void addAll(DiagnosisTally other) {
    durations.addAll(other.durations);
    paces.addAll(other.paces);
    phases.addAll(other.phases);
    queue.addAll(other.queue);
    for (Lever lever : LEVERS) {
      durationsWith(lever).addAll(other.durationsWith(lever));
    }
    leftOut += other.leftOut;
    estimated += other.estimated;
    networkPartial += other.networkPartial;
  }

  @Override
  public long bytes() {
    long bytes = 1_000 + durations.bytes() + paces.bytes() + phases.bytes();
    for (Samples samples : durationsWith) {
      bytes += samples.bytes();
    }
    return bytes;
  }
}
