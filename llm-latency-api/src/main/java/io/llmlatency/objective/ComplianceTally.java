package io.llmlatency.objective;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.aggregation.Calls;
import io.llmlatency.internal.aggregation.Samples;
import io.llmlatency.internal.statistics.Statistics;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** The results of some calls against one objective. */
@SuppressWarnings("EnumOrdinal") // An index into arrays that stay in this process.
final class ComplianceTally {
  private final Objective objective;
  private final long[] results = new long[CallResult.values().length];
  private final Samples values = new Samples();
  private long goodValues;
  private long retriedAttempts;

  ComplianceTally(Objective objective) {
    this.objective = objective;
  }

  CallResult add(CallRecord call) {
    CallResult result = CallResult.of(objective, call);
    results[result.ordinal()]++;
    if (result == CallResult.GOOD || result == CallResult.SLOW) {
      addValues(call, result);
    }
    retriedAttempts += Calls.isSeparateRetry(call) ? 1 : Math.max(0, call.request().attempt() - 1);
    return result;
  }

  void add(TurnRecord turn) {
    CallResult result = CallResult.of(objective, turn);
    results[result.ordinal()]++;
    if (result == CallResult.GOOD || result == CallResult.SLOW) {
      objective.turnFigure().flatMap(figure -> figure.in(turn)).ifPresent(values::add);
      goodValues += result == CallResult.GOOD ? 1 : 0;
    }
  }

  void retractFailure() {
    results[CallResult.FAILED.ordinal()]--;
  }

  void addAll(ComplianceTally other) {
    Arrays.setAll(results, i -> results[i] + other.results[i]);
    values.addAll(other.values);
    goodValues += other.goodValues;
    retriedAttempts += other.retriedAttempts;
  }

  Compliance compliance() {
    long failedValues = Math.max(0, count(CallResult.FAILED)) * valuesPerCall();
    long slowValues = values.count() - goodValues + count(CallResult.OVERDUE);
    return new Compliance(
        objective,
        goodValues,
        slowValues,
        failedValues,
        count(CallResult.UNMEASURED),
        retriedAttempts,
        observed(goodValues + slowValues + failedValues));
  }

  private void addValues(CallRecord call, CallResult result) {
    if (objective.figure().isPresent()) {
      objective.figure().get().in(call).ifPresent(values::add);
      goodValues += result == CallResult.GOOD ? 1 : 0;
    } else {
      values.addGaps(call.interTokenLatency());
      goodValues += CallResult.gapsWithin(objective, call.interTokenLatency());
    }
  }

  /** An objective on gaps counts many values for each call, so a failure counts as many too. */
  private long valuesPerCall() {
    return Math.max(
        1, values.count() / Math.max(1, count(CallResult.GOOD) + count(CallResult.SLOW)));
  }

  private Optional<Duration> observed(long all) {
    long rank = Statistics.rank(all, objective.percentile());
    if (rank > values.count()) {
      return Optional.empty();
    }
    boolean ofGaps = objective.figure().isEmpty() && !objective.judgesTurns();
    return Optional.of(ofGaps ? values.gapAtRank(rank) : values.atRank(rank));
  }

  private long count(CallResult result) {
    return results[result.ordinal()];
  }
}
