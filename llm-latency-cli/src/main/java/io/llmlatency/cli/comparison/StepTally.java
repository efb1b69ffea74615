package io.llmlatency.cli.comparison;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.objective.ObjectiveSnapshot;
import io.llmlatency.objective.Objectives;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Gathers one target's calls at one load, in bounded memory. Not thread-safe. */
final class StepTally {
  private final List<SampledCall> sample = new ArrayList<>();
  private final SplittableRandom random = new SplittableRandom(0);
  private final Objectives objectives;
  private final boolean openLoop;
  private long calls;
  private long successes;
  private long failures;
  private long outputTokens;
  private int turns;
  private long earlierTurnsMicros;
  private long turnStart = Long.MAX_VALUE;
  private long turnEnd = Long.MIN_VALUE;

  StepTally(Objectives objectives, boolean openLoop) {
    this.objectives = objectives;
    this.openLoop = openLoop;
  }

  static long startMicros(CallRecord call) {
    Instant start = call.request().startedAt();
    return start.getEpochSecond() * 1_000_000 + start.getNano() / 1_000;
  }

  void add(CallRecord call) {
    if (turnEnd < turnStart) {
      turns++;
    }
    calls++;
    objectives.onCall(call);
    turnStart = Math.min(turnStart, startMicros(call));
    turnEnd = Math.max(turnEnd, startMicros(call) + call.duration().toNanos() / 1_000);
    if (call.outcome() == Outcome.OK) {
      outputTokens += call.reply().usage().outputTokens().orElse(0L);
      keep(call, successes++);
    } else if (call.outcome().isFailure()) {
      failures++;
    }
  }

  /** Notes that another target has its turn, whose time must not count in this throughput. */
  void endTurn() {
    earlierTurnsMicros += turnMicros();
    turnStart = Long.MAX_VALUE;
    turnEnd = Long.MIN_VALUE;
  }

  /** How often its calls resumed after those of another target, plus one. */
  int turns() {
    return turns;
  }

  Side side(String name, int rounds) {
    CallSample sorted =
        new CallSample(
            sample.stream().sorted(Comparator.comparingLong(call -> call.startMicros)).toList(),
            rounds);
    ObjectiveSnapshot results = objectives.wholeRun();
    return new Side(
        name,
        calls,
        failures,
        perSecond(successes),
        outputTokens == 0 ? null : perSecond(outputTokens),
        results.judgedCalls() == 0 ? null : perSecond(results.goodCalls()),
        results.judgedCalls() == 0 ? null : !results.anyMissed(),
        openLoop && QueueGrowth.isUnsustainable(sorted),
        MeanCall.of(sorted),
        sorted);
  }

  /** Reservoir sampling: every call so far is equally likely to be in the sample. */
  private void keep(CallRecord call, long position) {
    if (position < CallSample.MAX_CALLS) {
      sample.add(new SampledCall(call));
      return;
    }
    long slot = random.nextLong(position + 1);
    if (slot < CallSample.MAX_CALLS) {
      sample.set((int) slot, new SampledCall(call));
    }
  }

  private @Nullable Double perSecond(long count) {
    long micros = earlierTurnsMicros + turnMicros();
    return micros == 0 ? null : count * 1e6 / micros;
  }

  private long turnMicros() {
    return turnEnd < turnStart ? 0 : turnEnd - turnStart;
  }
}
