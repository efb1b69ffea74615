package io.llmlatency.diagnosis;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How much of the time of some calls is load, which phase holds it, and what would help.
 *
 * @param calls how many calls this rests on
 * @param leftOut how many more failed, were given up or had a slow consumer
 * @param estimated whether queue and prefill were told apart by a floor in most of the calls
 * @param loaded whether the calls show load that is more than noise
 * @param typical the middle fifth of the calls by duration, and P50
 * @param slowest the slowest 5% of the calls, and P95; absent with fewer than 20 calls
 * @param server what the server was doing; absent unless most of the calls have its metrics
 * @param conclusion the main cause, and what to do
 * @param findings all this in a few sentences, with what the calls cannot show
 * @param savings every lever that would change P50 or P95: the advised first, led by capacity, and
 *     then by time saved
 */
public record Diagnosis(
    long calls,
    long leftOut,
    boolean estimated,
    boolean loaded,
    Breakdown typical,
    Optional<Breakdown> slowest,
    Optional<ServerUse> server,
    Conclusion conclusion,
    List<String> findings,
    List<Saving> savings) {
  /** Copies the lists. */
  public Diagnosis {
    findings = List.copyOf(findings);
    savings = List.copyOf(savings);
  }

  /** The savings that are advised: capacity, and then the largest first. */
  public List<Saving> advice() {
    return savings.stream().filter(Saving::advised).toList();
  }

  /** Returns the findings and the advice, a sentence on each line. */
  @Override
  public String toString() {
    return Stream.concat(findings().stream(), advice().stream().map(Saving::text))
        .collect(Collectors.joining("\n"));
  }
}
