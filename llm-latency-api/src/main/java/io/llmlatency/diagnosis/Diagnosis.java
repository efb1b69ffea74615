package io.llmlatency.diagnosis;

import io.llmlatency.call.Phase;
import io.llmlatency.internal.Names;
import io.llmlatency.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which phase holds the time of some calls, and what would help.
 *
 * @param calls how many calls this rests on
 * @param leftOut how many more failed, were given up or had a slow consumer
 * @param estimated whether queue and prefill were told apart by a floor in most of the calls
 * @param typical the middle fifth of the calls by duration, and P50
 * @param slowest the slowest 5% of the calls, and P95; absent with fewer than 20 calls
 * @param savings every lever that would change P50 or P95: the advised first, then by time saved
 */
public record Diagnosis(
    long calls,
    long leftOut,
    boolean estimated,
    Breakdown typical,
    Optional<Breakdown> slowest,
    List<Saving> savings) {
  /** Copies the list. */
  public Diagnosis {
    savings = List.copyOf(savings);
  }

  /** The savings that are advised, the largest first. */
  public List<Saving> advice() {
    return savings.stream().filter(Saving::advised).toList();
  }

  /** Says in a few sentences where the time goes. */
  public List<String> findings() {
    List<String> sentences = new ArrayList<>();
    sentences.add("The typical call takes " + describe(typical, "; %s of it is %s."));
    sentences.add(
        slowest
            .map(tail -> "The slowest 5% take " + describe(tail, " or more; %s of that is %s."))
            .orElse("The slowest 5% need at least 20 calls to show."));
    if (typical.mainPhase() == Phase.SERVER
        || slowest.filter(tail -> tail.mainPhase() == Phase.SERVER).isPresent()) {
      sentences.add(
          "Splitting the time at the server needs its own timings, or streamed calls and a floor.");
    }
    if (leftOut > 0) {
      sentences.add(
          leftOut
              + " of "
              + (calls + leftOut)
              + " calls failed, were given up or were read slowly, and are left out.");
    }
    return List.copyOf(sentences);
  }

  /** Returns the findings and the advice, a sentence on each line. */
  @Override
  public String toString() {
    return Stream.concat(findings().stream(), advice().stream().map(Saving::text))
        .collect(Collectors.joining("\n"));
  }

  private String describe(Breakdown breakdown, String shareOfPhase) {
    Phase main = breakdown.mainPhase();
    String name =
        switch (main) {
          case QUEUE, PREFILL -> Names.of(main) + (estimated ? " (estimated)" : "");
          case CLIENT -> "waiting in the client";
          case SERVER -> "at the server";
          case TAIL -> "after the last token";
          case NETWORK, DECODE -> Names.of(main);
        };
    return Formats.time(breakdown.duration())
        + shareOfPhase.formatted(Formats.percent(breakdown.share(main)), name);
  }
}
