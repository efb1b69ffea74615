package io.llmlatency.timeout;

import io.llmlatency.call.ClientTimeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs every check on one scenario's latest calls. */
final class ScenarioReview {
  /** The most severe first, then the one that most calls hit, then the shortest. */
  static final Comparator<TimeoutFinding> MOST_SEVERE_FIRST =
      Comparator.comparing(TimeoutFinding::severity, Comparator.reverseOrder())
          .thenComparing(TimeoutFinding::kind)
          .thenComparing(finding -> -finding.shareAtRisk().orElse(0.0))
          .thenComparing(finding -> finding.limit().orElse(Duration.ZERO))
          .thenComparing(TimeoutFinding::scenario);

  private static final int MAX_CHAINS = 16;

  private final Settings settings;
  private final String scenario;
  private final List<TimeoutSample> samples;
  private final List<TimeoutSample> turns;
  private final List<HopChain> chains = new ArrayList<>();
  private final Map<TimeoutFinding.Subject, TimeoutFinding> findings = new LinkedHashMap<>();

  /** What the user has declared. {@code backOff} is the sum of the pauses between the attempts. */
  record Settings(
      List<Hop> hops,
      ClientTimeouts client,
      List<Expectation> expectations,
      int attempts,
      Duration backOff,
      double headroom) {
    Settings alsoExpecting(List<Expectation> more) {
      List<Expectation> all =
          Stream.concat(expectations.stream(), more.stream()).distinct().toList();
      return new Settings(hops, client, all, attempts, backOff, headroom);
    }
  }

  ScenarioReview(Settings settings, ScenarioSamples recent) {
    this.settings = settings;
    this.scenario = recent.scenario();
    this.samples = recent.samples();
    this.turns = recent.turnSamples();
    Set<HopChain> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (TimeoutSample sample : samples) {
      if (chains.size() < MAX_CHAINS && seen.add(sample.chain)) {
        chains.add(sample.chain);
      }
    }
    if (chains.isEmpty()) {
      chains.add(
          recent
              .latestChain()
              .orElseGet(() -> HopChain.of(settings.hops, scenario, null, settings.client)));
    }
  }

  void addHeadroomTo(Map<Hop, Duration> byHop) {
    distinctSettings()
        .forEach(setting -> limitCheck(setting, samples, /* stated= */ false).addHeadroomTo(byHop));
  }

  /**
   * @param hasResponded whether an endpoint has ever sent a byte, in any scenario
   */
  List<TimeoutFinding> findings(Predicate<String> hasResponded) {
    StalledCallCheck stalled = new StalledCallCheck(scenario, samples, hasResponded);
    stalled.noResponse().ifPresent(this::add);
    stalled.streamLeftOpen().ifPresent(this::add);
    List<TimeoutSample> others = stalled.others();
    checkLimits(distinctSettings(), others, /* stated= */ false);
    new UndeclaredHopCheck(scenario, others).find().ifPresent(this::add);
    new MaxTokensCheck(scenario, samples).outOfReach(/* stated= */ false).ifPresent(this::add);
    for (HopChain chain : chains) {
      ChainCheck check = new ChainCheck(scenario, chain, samples);
      check.invertedDeadlines().forEach(this::add);
      check.retriesExceedingDeadline(settings.attempts, settings.backOff).ifPresent(this::add);
      check.unguardedBody().ifPresent(this::add);
      Expectation.combined(settings.expectations, scenario)
          .ifPresent(expected -> checkExpectation(new TimeoutSample(expected, chain)));
    }
    return findings.values().stream().filter(finding -> !isImplied(finding)).toList();
  }

  private void checkLimits(List<Hop> hops, List<TimeoutSample> calls, boolean stated) {
    hops.forEach(hop -> limitCheck(hop, calls, stated).find(stated).ifPresent(this::add));
  }

  private void checkExpectation(TimeoutSample expected) {
    checkLimits(expected.chain.hops(), List.of(expected), /* stated= */ true);
    new MaxTokensCheck(scenario, List.of(expected))
        .outOfReach(/* stated= */ true)
        .ifPresent(this::add);
  }

  private LimitCheck limitCheck(Hop setting, List<TimeoutSample> calls, boolean stated) {
    return setting.limitsTurns() && !turns.isEmpty() && !stated
        ? new LimitCheck(scenario, setting, turns, "turns", settings.headroom)
        : new LimitCheck(scenario, setting, calls, "calls", settings.headroom);
  }

  /**
   * Keeps the more severe of two findings on one subject, and otherwise the earlier: that puts
   * observed before stated, and the latest chain first.
   */
  private void add(TimeoutFinding finding) {
    findings.merge(
        finding.subject(),
        finding,
        (first, later) -> later.severity().compareTo(first.severity()) > 0 ? later : first);
  }

  private boolean isImplied(TimeoutFinding finding) {
    return finding.kind() == TimeoutFinding.Kind.LITTLE_HEADROOM
        && findings.containsKey(
            new TimeoutFinding.Subject(
                TimeoutFinding.Kind.TOO_SHORT, scenario, finding.hop(), finding.limitKind()));
  }

  private List<Hop> distinctSettings() {
    List<Hop> distinct = new ArrayList<>();
    for (HopChain chain : chains) {
      for (Hop hop : chain.hops()) {
        if (distinct.stream().noneMatch(hop::isSameSetting)) {
          distinct.add(hop);
        }
      }
    }
    return distinct;
  }
}
