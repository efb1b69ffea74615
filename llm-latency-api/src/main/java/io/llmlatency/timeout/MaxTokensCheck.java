package io.llmlatency.timeout;

import io.llmlatency.internal.statistics.Statistics;
import io.llmlatency.timeout.TimeoutFinding.Basis;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import io.llmlatency.timeout.TimeoutFinding.Severity;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Asks whether an answer could run to its cap in time: TTFT + {@code max_tokens} × TPOT. */
record MaxTokensCheck(String scenario, List<TimeoutSample> samples) {
  /**
   * Projects from the median TTFT and TPOT, and compares with the shortest total limit of the
   * latest call that had a cap.
   */
  Optional<TimeoutFinding> outOfReach(boolean stated) {
    TimeoutSample capped =
        samples.stream().filter(sample -> sample.maxTokens > 0).findFirst().orElse(null);
    Hop hop =
        capped == null
            ? null
            : capped.chain.shortest(each -> each.kind() == LimitKind.TOTAL).orElse(null);
    if (hop == null || samples.stream().noneMatch(sample -> sample.perToken > 0)) {
      return Optional.empty();
    }
    long firstToken = Math.max(0, median(sample -> sample.firstToken));
    long perToken = median(sample -> sample.perToken);
    long tokensThatFit = Math.max(0, hop.limitMicros() - firstToken) / perToken;
    List<TimeoutSample> atRisk =
        samples.stream()
            .filter(
                sample -> sample.maxTokens > tokensThatFit && hop.equals(sample.chain.find(hop)))
            .toList();
    if (atRisk.size() <= samples.size() / 100) {
      return Optional.empty();
    }
    long cap = atRisk.stream().mapToLong(sample -> sample.maxTokens).max().orElseThrow();
    long projected = (long) Math.min(firstToken + (double) cap * perToken, 1e15);
    long suggested = Micros.roundedUp(projected * 1.1);
    // A cap that no answer comes near is unlikely to cause a timeout.
    boolean inUse = atRisk.stream().anyMatch(sample -> sample.usedHalfItsCap);
    return Optional.of(
        TimeoutFinding.builder(
                Kind.MAX_TOKENS_OUT_OF_REACH, inUse ? Severity.WARNING : Severity.INFO, scenario)
            .at(hop)
            .needed(Micros.duration(projected))
            .basis(stated ? Basis.STATED : Basis.ESTIMATED)
            .atRisk(atRisk.size(), stated ? 0 : samples.size())
            .suggested(Micros.duration(suggested))
            .withMessage(
                "max_tokens of %s at %s a token would take about %s, beyond %s; %s%s"
                    .formatted(
                        cap,
                        Micros.text(perToken),
                        Micros.text(projected),
                        hop.phrase(),
                        Preset.remedy(hop, suggested),
                        tokensThatFit > 0 ? ", or lower max_tokens to " + tokensThatFit : "")));
  }

  /** Over the calls whose pace is known. */
  private long median(ToLongFunction<TimeoutSample> figure) {
    List<TimeoutSample> paced = samples.stream().filter(sample -> sample.perToken > 0).toList();
    return (long) Statistics.median(paced, sample -> (double) figure.applyAsLong(sample));
  }
}
