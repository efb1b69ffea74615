package io.llmlatency.diagnosis;

import io.llmlatency.internal.statistics.Statistics;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** What some calls show, worked out once for the advice, the causes and the findings. */
final class Facts {
  final DiagnosisTally tally;

  /** The quickest first, and never empty. */
  final List<SampledCall> sample;

  final Load load;
  final Breakdown typical;
  final Optional<Breakdown> slowest;

  /** How much of one of a call's round trips is distance. */
  final ToDoubleFunction<SampledCall> distance;

  Facts(DiagnosisTally tally, List<SampledCall> sample) {
    this.tally = tally;
    this.sample = sample;
    this.load = new Load(sample);
    this.distance = NetworkTime.distanceAmong(sample);
    this.typical = breakdown(50, 0.4, 0.6);
    this.slowest =
        Statistics.areEnough(tally.calls(), 95)
            ? Optional.of(breakdown(95, 0.95, 1))
            : Optional.empty();
  }

  /** Returns the calls between two quantiles, with a percentile that stands for them. */
  Breakdown breakdown(double percent, double from, double to) {
    long calls = tally.calls();
    return new Breakdown(
        tally.durations.atRank(Statistics.rank(calls, percent)),
        tally.phases.shares(from * calls, to * calls),
        load.shares(from, to));
  }

  /** The time that a call's round trips take because of distance. */
  double travelling(SampledCall call) {
    return call.network.explainedBy(distance.applyAsDouble(call));
  }
}
