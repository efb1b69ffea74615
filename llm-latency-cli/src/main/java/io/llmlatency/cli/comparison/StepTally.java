package io.llmlatency.cli.comparison;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.internal.statistics.Reservoir;
import io.llmlatency.objective.ObjectiveSnapshot;
import io.llmlatency.objective.Objectives;
import io.llmlatency.stats.Percentiles;
import io.llmlatency.stats.Summary;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Gathers some calls at one load, in bounded memory. Not thread-safe. */
public final class StepTally {
  private final Percentiles percentiles = Percentiles.builder().wholeRun().maxKeys(1).build();
  private final Reservoir<SampledCall> sample;
  private final Objectives objectives;
  private final boolean openLoop;
  private long outputTokens;
  private int turns;
  private long earlierTurnsMicros;
  private long turnStart;
  private long turnEnd;
  private boolean inTurn;

  /** Creates an empty tally. Single calls are kept only to compare them, or to see a queue grow. */
  public StepTally(Objectives objectives, boolean openLoop, boolean compared) {
    this.objectives = objectives;
    this.openLoop = openLoop;
    this.sample = new Reservoir<>(openLoop || compared ? CallSample.MAX_CALLS : 0);
  }

  public void add(CallRecord call) {
    long start = SampledCall.startMicros(call);
    if (!inTurn) {
      inTurn = true;
      turns++;
      earlierTurnsMicros += turnEnd - turnStart;
      turnStart = start;
      turnEnd = start;
    }
    turnStart = Math.min(turnStart, start);
    turnEnd = Math.max(turnEnd, start + call.duration().toNanos() / 1_000);
    percentiles.onCall(call);
    objectives.onCall(call);
    if (call.outcome() == Outcome.OK) {
      outputTokens += call.reply().usage().outputTokens().orElse(0L);
      sample.add(() -> new SampledCall(call));
    }
  }

  /** Notes that another target has its turn, whose time must not count in this throughput. */
  public void endTurn() {
    inTurn = false;
  }

  /** How often its calls resumed after those of another target, plus one. */
  public int turns() {
    return turns;
  }

  /** Returns the figures, given in how many rounds the calls were made: 0 if no probe made them. */
  public Side side(String name, int rounds) {
    CallSample sorted =
        new CallSample(
            sample.stream().sorted(Comparator.comparingLong(call -> call.startMicros)).toList(),
            rounds);
    Summary summary = percentiles.snapshot().total();
    ObjectiveSnapshot results = objectives.wholeRun();
    return new Side(
        name,
        perSecond(summary.calls(Outcome.OK)),
        outputTokens == 0 ? null : perSecond(outputTokens),
        results.judgedCalls() == 0 ? null : perSecond(results.goodCalls()),
        results.judgedCalls() == 0 ? null : !results.anyMissed(),
        openLoop && QueueGrowth.isUnsustainable(sorted),
        summary,
        sorted);
  }

  private @Nullable Double perSecond(long count) {
    long micros = earlierTurnsMicros + turnEnd - turnStart;
    return micros == 0 ? null : count * 1e6 / micros;
  }
}
