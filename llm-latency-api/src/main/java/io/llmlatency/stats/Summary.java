package io.llmlatency.stats;

import io.llmlatency.call.Figure;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.internal.aggregation.Period;
import io.llmlatency.internal.aggregation.Samples;
import io.llmlatency.internal.text.Formats;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/**
 * The figures of some calls over a period. Immutable.
 *
 * <p>Every call is counted. One that failed or was given up adds no duration, decode or slowdown,
 * and adds its other figures only if a token came.
 */
@SuppressWarnings("EnumOrdinal") // An index into arrays that stay in this process.
public final class Summary {
  private final FigureTally tally;
  private final Period period;

  Summary(FigureTally tally, Period period) {
    this.tally = tally;
    this.period = period;
  }

  /** The start of the time over which rates are taken. */
  public Instant from() {
    return period.from();
  }

  /** The end of that time. */
  public Instant to() {
    return period.to();
  }

  /** How many calls ended. */
  public long calls() {
    return Arrays.stream(tally.outcomes).sum();
  }

  /** How many calls ended in one way. */
  public long calls(Outcome outcome) {
    return tally.outcomes[outcome.ordinal()];
  }

  /** How many calls ended in an error, a timeout or a truncated answer. */
  public long failures() {
    return Arrays.stream(Outcome.values()).filter(Outcome::isFailure).mapToLong(this::calls).sum();
  }

  /** How many calls had their wait split in one way. */
  public long calls(Split split) {
    return tally.splits[split.ordinal()];
  }

  /** How many calls a guard treated in one way. Those that it refused are among the failures. */
  public long calls(GuardDecision decision) {
    return tally.decisions[decision.ordinal()];
  }

  /** Returns the values of a figure, from the calls that have it. */
  public Distribution of(Figure figure) {
    Samples samples = tally.figures[figure.ordinal()];
    return new Distribution(samples, samples::atRank);
  }

  /** How many of a figure's values are {@linkplain Figure#isEstimateIn estimates}. */
  public long estimates(Figure figure) {
    return tally.estimates[figure.ordinal()];
  }

  /** The pauses between output chunks, each counted once. */
  public Distribution interTokenLatency() {
    return new Distribution(tally.gaps, tally.gaps::gapAtRank);
  }

  /**
   * Each phase's share of the time of all successful calls, in the order of {@link Phase}. The
   * shares add up to 1. Calls with a slow consumer are left out.
   */
  public Map<Phase, Double> phaseShares() {
    return tally.phases.shares();
  }

  /**
   * How much of the same time was load and how much was work. Absent unless most of it shows that.
   */
  public Optional<LoadShare> load() {
    return tally.phases.load();
  }

  /** The phase with the largest share. Absent if no call succeeded. */
  public Optional<Phase> mainPhase() {
    return phaseShares().entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey);
  }

  /** Successful calls per second. */
  public double requestsPerSecond() {
    return period.perSecond((double) calls(Outcome.OK));
  }

  /** Prompt tokens per second. Absent if the servers counted none. */
  public Optional<Double> inputTokensPerSecond() {
    return rate(tally.inputTokens);
  }

  /** Generated tokens per second, over all calls together. Absent if the servers counted none. */
  public Optional<Double> outputTokensPerSecond() {
    return rate(tally.outputTokens);
  }

  /** Returns the counts, the TTFT and the duration in a line. */
  @Override
  public String toString() {
    return "%s, %s failed; TTFT %s; duration %s"
        .formatted(
            Formats.count(calls(), "call"),
            Formats.count(failures()),
            of(Figure.TTFT),
            of(Figure.DURATION));
  }

  private Optional<Double> rate(long tokens) {
    return tokens > 0 ? Optional.of(period.perSecond((double) tokens)) : Optional.empty();
  }
}
