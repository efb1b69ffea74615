package io.llmlatency.stats;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Flag;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Split;
import io.llmlatency.internal.aggregation.Calls;
import io.llmlatency.internal.aggregation.PhaseSums;
import io.llmlatency.internal.aggregation.Samples;
import io.llmlatency.internal.aggregation.Tally;
import io.llmlatency.internal.aggregation.TimeSpan;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** A histogram for each figure, and the counts beside them. */
@SuppressWarnings("EnumOrdinal") // An index into arrays that stay in this process.
final class FigureTally implements Tally<FigureTally> {
  private static final Figure[] FIGURES = Figure.values();

  final Samples[] figures = new Samples[FIGURES.length];
  final long[] estimates = new long[FIGURES.length];
  final Samples gaps = new Samples();
  final TimeSpan span = new TimeSpan();
  final long[] outcomes = new long[Outcome.values().length];
  final long[] splits = new long[Split.values().length];
  final long[] decisions = new long[GuardDecision.values().length];
  final PhaseSums phases = new PhaseSums();
  long inputTokens;
  long outputTokens;

  FigureTally() {
    Arrays.setAll(figures, unused -> new Samples());
  }

  @Override
  public void add(CallRecord call) {
    for (Figure figure : FIGURES) {
      Optional<Duration> value = Calls.completed(figure, call);
      if (value.isPresent()) {
        figures[figure.ordinal()].add(value.get());
        estimates[figure.ordinal()] += figure.isEstimateIn(call) ? 1 : 0;
      }
    }
    gaps.addGaps(call.interTokenLatency());
    span.add(call);
    outcomes[call.outcome().ordinal()]++;
    splits[call.split().ordinal()]++;
    call.request().guardDecision().ifPresent(decision -> decisions[decision.ordinal()]++);
    inputTokens += call.reply().usage().inputTokens().orElse(0L);
    outputTokens += call.reply().usage().outputTokens().orElse(0L);
    if (call.outcome() == Outcome.OK && !call.flags().contains(Flag.SLOW_CONSUMER)) {
      phases.add(call);
    }
  }

  @Override
  public void addAll(FigureTally other) {
    for (int i = 0; i < figures.length; i++) {
      figures[i].addAll(other.figures[i]);
      estimates[i] += other.estimates[i];
    }
    gaps.addAll(other.gaps);
    span.addAll(other.span);
    phases.add(other.phases, 1);
    Arrays.setAll(outcomes, i -> outcomes[i] + other.outcomes[i]);
    Arrays.setAll(splits, i -> splits[i] + other.splits[i]);
    Arrays.setAll(decisions, i -> decisions[i] + other.decisions[i]);
    inputTokens += other.inputTokens;
    outputTokens += other.outputTokens;
  }

  @Override
  public long bytes() {
    long bytes = 1_000 + gaps.bytes();
    for (Samples samples : figures) {
      bytes += samples.bytes();
    }
    return bytes;
  }
}
