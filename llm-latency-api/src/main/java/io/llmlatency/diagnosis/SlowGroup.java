package io.llmlatency.diagnosis;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.toSet;

import io.llmlatency.internal.Durations;
import io.llmlatency.internal.text.Formats;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The calls that have a trait, where that sets the slow calls apart from the rest.
 *
 * @param slow those that have it, the quickest first
 * @param others those that do not, in the same order
 */
record SlowGroup(Trait trait, List<SampledCall> slow, List<SampledCall> others) {
  private static final double LEAST_RATIO = 1.5;

  /** By chance, about one trait in 4,000 wins so many comparisons. */
  private static final double STANDARD_ERRORS = 3.5;

  /** Finds the trait that best separates these calls, which are sorted by duration. */
  static Optional<SlowGroup> among(List<SampledCall> calls) {
    return Stream.of(true, false)
        .flatMap(ofService -> slowerThanNeighbours(calls, ofService).stream())
        .map(trait -> of(trait, calls))
        .filter(group -> median(group.slow) >= LEAST_RATIO * median(group.others))
        .max(
            comparingDouble(SlowGroup::separation)
                .thenComparing(group -> group.trait.kind(), Comparator.reverseOrder())
                .thenComparing(group -> group.trait.value().length())
                .thenComparing(group -> group.trait.value()));
  }

  private static SlowGroup of(Trait trait, List<SampledCall> calls) {
    List<SampledCall> slow = calls.stream().filter(call -> call.traits.contains(trait)).toList();
    Set<String> routes = slow.stream().map(call -> call.route).collect(toSet());
    return new SlowGroup(
        trait,
        slow,
        calls.stream()
            .filter(call -> !call.traits.contains(trait))
            .filter(call -> !trait.kind().isOfService() || routes.contains(call.route))
            .toList());
  }

  /**
   * Compares calls that began one after the other. Both met the same load, so a trait that is only
   * more common in the busy hours does not pass for a cause. How a call was served is compared only
   * within one model, and must make it slower than its size explains.
   */
  private static Set<Trait> slowerThanNeighbours(List<SampledCall> calls, boolean ofService) {
    Comparator<SampledCall> byRoute = comparing(call -> ofService ? call.route : "");
    List<SampledCall> inOrder =
        calls.stream().sorted(byRoute.thenComparingLong(call -> call.start)).toList();
    Map<Trait, SignTest> tests = new HashMap<>();
    for (int pair = 1; pair < inOrder.size(); pair++) {
      for (int side = 0; side < 2; side++) {
        SampledCall call = inOrder.get(pair - side);
        SampledCall other = inOrder.get(pair - 1 + side);
        double allowed = other.duration * (ofService ? timesLarger(call, other) : 1);
        for (Trait trait : call.traits) {
          if (trait.kind().isOfService() == ofService
              && byRoute.compare(call, other) == 0
              && !other.traits.contains(trait)) {
            tests
                .computeIfAbsent(trait, unused -> new SignTest())
                .add(pair, call.duration - allowed);
          }
        }
      }
    }
    tests.values().removeIf(test -> test.lead < STANDARD_ERRORS * Math.sqrt(test.pairs));
    return tests.keySet();
  }

  private static double timesLarger(SampledCall call, SampledCall other) {
    double prompt = (call.promptTokens + 1.0) / (other.promptTokens + 1);
    double answer = (call.outputTokens + 1.0) / (other.outputTokens + 1);
    return Math.max(1, Math.max(prompt, answer));
  }

  /** Counts how often a call with a trait was the slower of a pair. No call is in two pairs. */
  private static final class SignTest {
    int pairs;
    int lead;
    private int latestPair = -1;

    void add(int pair, double difference) {
      if (pair > latestPair + 1) {
        latestPair = pair;
        pairs++;
        lead += Double.compare(difference, 0);
      }
    }
  }

  /** Returns how much longer than the others on average a call took, if it has the trait. */
  ToDoubleFunction<SampledCall> excess() {
    double usual = mean(others, call -> call.duration);
    return call -> call.traits.contains(trait) ? call.duration - usual : 0;
  }

  /** What to do, if the calls are slower than the length of their answers explains. */
  Optional<String> actionOnWork() {
    if (trait.kind() == Trait.Kind.SIZE && waitsLonger()) {
      return Optional.of("Make those requests smaller, with less text or smaller images.");
    }
    double pace = mean(slow, call -> call.pace);
    double usualPace = mean(others, call -> call.pace);
    return trait.kind() == Trait.Kind.SCENARIO && usualPace > 0 && pace >= LEAST_RATIO * usualPace
        ? Optional.of(
            "Find out why each of their tokens takes %s and not %s; another model, guided JSON or speculative decoding can do that."
                .formatted(
                    Formats.time(Durations.ofMillis(pace)),
                    Formats.time(Durations.ofMillis(usualPace))))
        : Optional.empty();
  }

  private boolean waitsLonger() {
    ToDoubleFunction<SampledCall> wait = call -> call.duration - call.decode;
    ToDoubleFunction<SampledCall> decode = call -> call.decode;
    return mean(slow, wait) - mean(others, wait) > mean(slow, decode) - mean(others, decode);
  }

  String describe() {
    double time = slow.size() * mean(slow, call -> call.duration);
    double otherTime = others.size() * mean(others, call -> call.duration);
    return "The slow calls are those %s: they typically take %s where the others take %s, and are %s of the calls but %s of the time."
        .formatted(
            trait.describe(),
            Formats.time(Durations.ofMillis(median(slow))),
            Formats.time(Durations.ofMillis(median(others))),
            Formats.percent((double) slow.size() / (slow.size() + others.size())),
            Formats.percent(time / (time + otherTime)));
  }

  /** The variance between the two groups, of the duration's logarithm. */
  private double separation() {
    ToDoubleFunction<SampledCall> log = call -> Math.log(call.duration);
    return Math.pow(mean(slow, log) - mean(others, log), 2) * slow.size() * others.size();
  }

  private static double median(List<SampledCall> quickestFirst) {
    return quickestFirst.get((quickestFirst.size() - 1) / 2).duration;
  }

  private static double mean(List<SampledCall> calls, ToDoubleFunction<SampledCall> time) {
    return calls.stream().mapToDouble(time).filter(Double::isFinite).average().orElse(0);
  }
}
