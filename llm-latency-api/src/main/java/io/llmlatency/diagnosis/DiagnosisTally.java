package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.internal.aggregation.Samples;
import io.llmlatency.internal.aggregation.Tally;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a diagnosis needs to know of some calls. Percentiles do not add up, so each call is also
 * recorded as it would have been under each lever but capacity, which needs hindsight.
 */
@SuppressWarnings("EnumOrdinal") // An index into arrays that stay in this process.
final class DiagnosisTally implements Tally<DiagnosisTally> {
  private static final Lever[] LEVERS = Lever.values();

  final Samples durations = new Samples();
  final Samples paces = new Samples();
  final PhasesByDuration phases = new PhasesByDuration();
  final LoadSample load;
  final @Nullable Alternative alternative;
  private final Samples[] durationsWith = new Samples[LEVERS.length];
  long leftOut;
  long rateLimited;
  long estimated;
  long estimatedDecode;
  long answersAlike;
  long flatPrefill;
  long queueOrPrefill;
  long networkPartial;

  // Over the calls that have their server's metrics.
  private long polled;
  private double running;
  private double waiting;
  private double own;

  DiagnosisTally(@Nullable Alternative alternative, int sampled) {
    this.load = new LoadSample(sampled);
    this.alternative = alternative;
    Arrays.setAll(durationsWith, unused -> new Samples());
  }

  long calls() {
    return durations.count();
  }

  Optional<ServerUse> server() {
    return Optional.of(new ServerUse(running / polled, waiting / polled, own / polled))
        .filter(unused -> 2 * polled > calls());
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
      if (lever != Lever.CAPACITY) {
        durationsWith(lever).add(micros - (long) whatIf.savedMicros(lever), 1);
      }
    }
    load.add(call, whatIf.savedMicros(Lever.KEEP_MODEL_LOADED) / 1e3);
    estimated += call.split() == Split.ESTIMATED ? 1 : 0;
    estimatedDecode += call.split() == Split.ESTIMATED && !call.request().streamed() ? 1 : 0;
    answersAlike += call.unsplitReason().equals(Optional.of(UnsplitReason.ANSWERS_ALIKE)) ? 1 : 0;
    queueOrPrefill +=
        call.unsplitReason().equals(Optional.of(UnsplitReason.QUEUE_OR_PREFILL)) ? 1 : 0;
    if (call.floor().isPresent()) {
      flatPrefill +=
          call.split() == Split.ESTIMATED && !WhatIf.growsWithPrompt(call.floor().get()) ? 1 : 0;
    }
    networkPartial += call.flags().contains(Flag.NETWORK_PARTIAL) ? 1 : 0;
    ServerLoad server =
        call.reply().serverLoad().filter(it -> it.running().isPresent()).orElse(null);
    if (server != null) {
      polled++;
      running += server.running().orElse(0.0);
      waiting += server.waiting().orElse(0.0);
      own += 1 + call.request().inFlightAtStart().orElse(0);
    }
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
    queueOrPrefill += other.queueOrPrefill;
    flatPrefill += other.flatPrefill;
    networkPartial += other.networkPartial;
    polled += other.polled;
    running += other.running;
    waiting += other.waiting;
    own += other.own;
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
