package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.internal.aggregation.Samples;
import io.llmlatency.internal.aggregation.Tally;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that a diagnosis needs to know of some calls: counts of all, and a sample. */
final class DiagnosisTally implements Tally<DiagnosisTally> {
  private static final int FEWEST_CACHE_WRITES = 10;

  final Samples durations = new Samples();
  final PhasesByDuration phases = new PhasesByDuration();
  final CallSample sample;
  final @Nullable Alternative alternative;
  final LeftOut leftOut = new LeftOut();
  long cacheWrites;
  long cacheReads;
  long estimated;
  long estimatedDecode;
  long answersAlike;
  long cachedAnswers;
  long flatPrefill;
  long queueOrPrefill;

  // Over the calls that have their server's metrics.
  private long polled;
  private double running;
  private double waiting;
  private double own;

  DiagnosisTally(@Nullable Alternative alternative, int sampled) {
    this.sample = new CallSample(sampled);
    this.alternative = alternative;
  }

  long calls() {
    return durations.count();
  }

  Optional<ServerUse> server() {
    return Optional.of(new ServerUse(running / polled, waiting / polled, own / polled))
        .filter(unused -> 2 * polled > calls());
  }

  /** A cache that works is read far more often than it is written from nothing. */
  boolean hasUnreadCache() {
    return cacheWrites >= Math.max(FEWEST_CACHE_WRITES, calls() / 2)
        && 10 * cacheReads <= cacheWrites;
  }

  @Override
  public void add(CallRecord call) {
    if (!leftOut.add(call)) {
      durations.add(call.duration());
      phases.add(call);
      sample.add(call, alternative);
      count(call);
    }
  }

  boolean mostAreCachedAnswers() {
    return 2 * cachedAnswers >= calls();
  }

  private void count(CallRecord call) {
    cacheWrites += call.reply().usage().cacheWriteTokens().orElse(0L) > 0 ? 1 : 0;
    cacheReads += call.reply().usage().cachedTokens().orElse(0L) > 0 ? 1 : 0;
    estimated += call.split() == Split.ESTIMATED ? 1 : 0;
    estimatedDecode += call.split() == Split.ESTIMATED && !call.request().streamed() ? 1 : 0;
    answersAlike += call.unsplitReason().equals(Optional.of(UnsplitReason.ANSWERS_ALIKE)) ? 1 : 0;
    cachedAnswers += call.flags().contains(Flag.CACHED_ANSWER) ? 1 : 0;
    queueOrPrefill +=
        call.unsplitReason().equals(Optional.of(UnsplitReason.QUEUE_OR_PREFILL)) ? 1 : 0;
    if (call.floor().isPresent()) {
      flatPrefill +=
          call.split() == Split.ESTIMATED && !WhatIf.growsWithPrompt(call.floor().get()) ? 1 : 0;
    }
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
    phases.addAll(other.phases);
    sample.addAll(other.sample);
    leftOut.addAll(other.leftOut);
    cacheWrites += other.cacheWrites;
    cacheReads += other.cacheReads;
    estimated += other.estimated;
    estimatedDecode += other.estimatedDecode;
    answersAlike += other.answersAlike;
    cachedAnswers += other.cachedAnswers;
    queueOrPrefill += other.queueOrPrefill;
    flatPrefill += other.flatPrefill;
    polled += other.polled;
    running += other.running;
    waiting += other.waiting;
    own += other.own;
  }

  @Override
  public long bytes() {
    return 1_000 + durations.bytes() + phases.bytes() + sample.bytes();
  }
}
