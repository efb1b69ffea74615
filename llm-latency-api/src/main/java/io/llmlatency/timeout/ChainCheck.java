package io.llmlatency.timeout;

import io.llmlatency.timeout.TimeoutFinding.Kind;
import io.llmlatency.timeout.TimeoutFinding.Severity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds timeouts of one chain that conflict with one another, however long calls take. */
record ChainCheck(String scenario, HopChain chain, List<TimeoutSample> samples) {
  private static final long SHORTEST_SUGGESTED_IDLE = 30 * Micros.SECOND;

  /** The first inner deadline to pass ends the work, so only the shortest one matters. */
  List<TimeoutFinding> invertedDeadlines() {
    List<Hop> totals = chain.hops().stream().filter(ChainCheck::isTotal).toList();
    List<TimeoutFinding> findings = new ArrayList<>();
    for (int i = 0; i < totals.size() - 1; i++) {
      Hop outer = totals.get(i);
      Hop inner =
          Collections.min(totals.subList(i + 1, totals.size()), Comparator.comparing(Hop::limit));
      if (outer.limitMicros() < inner.limitMicros() && (outer.isDeclared() || inner.isDeclared())) {
        findings.add(inverted(outer, inner));
      }
    }
    return findings;
  }

  private TimeoutFinding inverted(Hop outer, Hop inner) {
    return TimeoutFinding.builder(Kind.INVERTED_DEADLINES, Severity.WARNING, scenario)
        .at(outer)
        .needed(inner.limit())
        .atRisk(count(sample -> sample.exceeds(outer)), samples.size())
        .suggested(outer.limit())
        .withMessage(
            "\"%s\" gives up after %s, but \"%s\" only after %s, so a call can run for %s with nobody waiting; set %s to %s or less"
                .formatted(
                    outer.name(),
                    Micros.text(outer.limitMicros()),
                    inner.name(),
                    Micros.text(inner.limitMicros()),
                    Micros.text(inner.limitMicros() - outer.limitMicros()),
                    inner.name(),
                    Micros.text(outer.limitMicros())));
  }

  Optional<TimeoutFinding> retriesExceedingDeadline(
      int declaredAttempts, Duration declaredBackOff) {
    Hop outer = chain.shortest(hop -> isTotal(hop) && hop.side() == Hop.Side.CALLER).orElse(null);
    Hop inner =
        chain
            .shortest(hop -> isTotal(hop) && hop.side() != Hop.Side.CALLER)
            .or(() -> chain.shortest(hop -> hop.side() != Hop.Side.CALLER))
            .orElse(null);
    // If one attempt alone can outlast the deadline, retries are not the cause.
    if (outer == null || inner == null || inner.limitMicros() > outer.limitMicros()) {
      return Optional.empty();
    }
    int seen = samples.stream().mapToInt(sample -> sample.attemptNumber).max().orElse(1);
    int attempts =
        Math.max(declaredAttempts, Math.max(seen, chain.client().maxAttempts().orElse(1)));
    long backOff = Micros.of(declaredBackOff);
    long worst = (long) ((double) attempts * inner.limitMicros() + backOff);
    if (attempts == 1 || worst <= outer.limitMicros()) {
      return Optional.empty();
    }
    long each = (outer.limitMicros() - backOff) / attempts;
    each -= each % (100 * Micros.MILLISECOND);
    return Optional.of(
        TimeoutFinding.builder(Kind.RETRIES_EXCEED_DEADLINE, Severity.WARNING, scenario)
            .at(outer)
            .needed(Micros.duration(worst))
            .atRisk(
                count(sample -> sample.attemptNumber > 1 || sample.exceeds(inner)), samples.size())
            .suggested(each > 0 ? Micros.duration(each) : null)
            .withMessage(
                "%s attempts under %s can take %s %s back-off, beyond %s; make fewer attempts%s"
                    .formatted(
                        attempts,
                        inner.phrase(),
                        Micros.text(worst),
                        backOff > 0 ? "with" : "before",
                        outer.phrase(),
                        each > 0 ? ", or allow each " + Micros.text(each) : "")));
  }

  /** Only for information, since the caller may have a deadline that no adapter can see. */
  Optional<TimeoutFinding> unguardedBody() {
    if (!HopChain.leavesBodyUnguarded(chain.client())
        || chain.hops().stream().anyMatch(ChainCheck::guardsBody)) {
      return Optional.empty();
    }
    Hop headers = chain.shortest(hop -> hop.kind() == LimitKind.HEADERS).orElse(null);
    long silence = samples.stream().mapToLong(sample -> sample.silence).max().orElse(0);
    long idle = Math.max(SHORTEST_SUGGESTED_IDLE, Micros.roundedUp(2.0 * silence));
    TimeoutFinding.Builder finding =
        TimeoutFinding.builder(Kind.UNGUARDED_BODY, Severity.INFO, scenario);
    String cause =
        headers == null ? "the client has no timeout" : headers.phrase() + " ends at the headers";
    return Optional.of(
        (headers == null ? finding.hop(Hop.CLIENT) : finding.at(headers))
            .atRisk(
                count(sample -> HopChain.leavesBodyUnguarded(sample.chain.client())),
                samples.size())
            .suggested(Micros.duration(idle))
            .withMessage(
                ("%s, so a body that stalls blocks its reader forever; unless the caller has a"
                        + " deadline of its own, close a response that is silent for %s")
                    .formatted(cause, Micros.text(idle))));
  }

  private long count(Predicate<TimeoutSample> atRisk) {
    return samples.stream().filter(atRisk).count();
  }

  private static boolean isTotal(Hop hop) {
    return hop.kind() == LimitKind.TOTAL;
  }

  /** A deadline in a header does not count: the server that stalls would have to enforce it. */
  private static boolean guardsBody(Hop hop) {
    return hop.kind() != LimitKind.HEADERS && (hop.isDeclared() || hop.side() == Hop.Side.CLIENT);
  }
}
