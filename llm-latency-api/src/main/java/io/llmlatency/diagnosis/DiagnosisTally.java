package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.internal.aggregation.Samples;
import io.llmlatency.internal.aggregation.Tally;
import java.util.Arrays;
import java.util.Optional;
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
  final LoadEvidence load = new LoadEvidence();
  final @Nullable Alternative alternative;
  private final Samples[] durationsWith = new Samples[LEVERS.length];
  long leftOut;
  long rateLimited;
  long estimated;
  long estimatedDecode;
  long answersAlike;
  long flatPrefill;
  double floorConcurrency;
  long networkPartial;

  DiagnosisTally(@Nullable Alternative alternative) {
    this.alternative = alternative;
    Arrays.setAll(durationsWith, unused -> new Samples());
  }

  long calls() {
    return durations.count();
  }

  /** How many other calls ran beside those that the floors rest on. Their load passes for work. */
  long callsBesideFloor() {
    return Math.round(floorConcurrency / calls());
  }

  Samples durationsWith(Lever lever) {
    return durationsWith[lever.ordinal()];
  }

  @Override
  public void add(CallRecord call) {
    long micros = call.duration().toNanos() / 1_000;
    if (call.outcome() != Outcome.OK || call.flags().contains(Flag.SLOW_CONSUMER) || micros == 0) {
      leftOut++;
      rateLimited += call.reply().isRateLimited() ? 1 : 0;
      return;
    }
    durations.add(micros, 1);
    WhatIf whatIf = new WhatIf(call, alternative);
    whatIf.paceWithoutSlowdown().ifPresent(paces::add);
    phases.add(call);

    for (Lever lever : LEVERS) {
      double saved = whatIf.savedMicros(lever);
      durationsWith(lever).add(micros - (long) saved, 1);
      if (lever == Lever.CAPACITY) {
        load.add(call, saved);
      }
    }
    estimated += call.split() == Split.ESTIMATED ? 1 : 0;
    estimatedDecode += call.split() == Split.ESTIMATED && !call.request().streamed() ? 1 : 0;
    answersAlike += call.unsplitReason().equals(Optional.of(UnsplitReason.ANSWERS_ALIKE)) ? 1 : 0;
    if (call.floor().isPresent()) {
      floorConcurrency += call.floor().get().concurrency();
      flatPrefill +=
          call.split() == Split.ESTIMATED && !WhatIf.growsWithPrompt(call.floor().get()) ? 1 : 0;
    }
    networkPartial += call.flags().contains(Flag.NETWORK_PARTIAL) ? 1 : 0;
  }

  @Override
  public void addAll(DiagnosisTally other) {
    durations.addAll(other.durations);
    paces.addAll(other.paces);
    phases.addAll(other.phases);
    load.addAll(other.load);
    for (Lever lever : LEVERS) {
      durationsWith(lever).addAll(other.durationsWith(lever));
    }
    leftOut += other.leftOut;
    estimated += other.estimated;
    rateLimited += other.rateLimited;
    estimatedDecode += other.estimatedDecode;
    answersAlike += other.answersAlike;
    flatPrefill += other.flatPrefill;
    floorConcurrency += other.floorConcurrency;
    networkPartial += other.networkPartial;
  }

  @Override
  public long bytes() {
    long bytes = 1_000 + durations.bytes() + paces.bytes() + phases.bytes() + load.bytes();
    for (Samples samples : durationsWith) {
      bytes += samples.bytes();
    }
    return bytes;
  }
}
