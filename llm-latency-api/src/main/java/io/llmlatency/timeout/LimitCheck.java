package io.llmlatency.timeout;

import io.llmlatency.timeout.TimeoutFinding.Basis;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import io.llmlatency.timeout.TimeoutFinding.Severity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Compares one timeout setting with the calls or turns that ran under it, each at the value that
 * the setting had for that call. Percentiles are exact, by nearest rank.
 */
final class LimitCheck {
  /** Fewer calls than this near a limit may be chance. */
  static final int MIN_CALLS = 3;

  private final String scenario;
  private final String noun;
  private final double headroom;
  private final List<Reading> readings = new ArrayList<>();

  private record Reading(TimeoutSample sample, Hop hop) {
    long time() {
      return sample.neededAt(hop);
    }

    double shareOfLimit() {
      return (double) time() / Math.max(1, hop.limitMicros());
    }

    boolean wasCut() {
      return sample.termination != TerminationCause.NONE;
    }
  }

  LimitCheck(
      String scenario, Hop setting, List<TimeoutSample> samples, String noun, double headroom) {
    this.noun = noun;
    this.scenario = scenario;
    this.headroom = headroom;
    for (TimeoutSample sample : samples) {
      Hop hop = sample.chain.find(setting);
      if (hop != null && sample.timeAt(hop) != Micros.UNKNOWN) {
        readings.add(new Reading(sample, hop));
      }
    }
  }

  /** Adds the limit less what is needed at P99, if any call shows that. */
  void addHeadroomTo(Map<Hop, Duration> byHop) {
    if (!readings.isEmpty()) {
      Reading p99 = p99();
      byHop.put(p99.hop.forScenario(scenario), p99.hop.limit().minus(Micros.duration(p99.time())));
    }
  }

  /** Judges real calls or, if {@code stated}, a single expected one. */
  Optional<TimeoutFinding> find(boolean stated) {
    int over = 0;
    int near = 0;
    for (Reading reading : readings) {
      over += reading.sample.exceeds(reading.hop) ? 1 : 0;
      near += reading.sample.isNear(reading.hop, headroom) ? 1 : 0;
    }
    int beyondP99 = readings.size() / 100;
    boolean tooShort = over > beyondP99;
    if (!tooShort && (near <= beyondP99 || (near < MIN_CALLS && !stated))) {
      return Optional.empty();
    }
    Reading p99 = p99();
    Basis basis = stated ? Basis.STATED : basis(p99);
    int atRisk = tooShort ? over : near;
    String source =
        stated
            ? "that is expected"
            : "at P99 (%s of %s %s at risk)".formatted(atRisk, readings.size(), noun);
    return Optional.of(
        TimeoutFinding.builder(
                tooShort ? Kind.TOO_SHORT : Kind.LITTLE_HEADROOM,
                tooShort ? Severity.ERROR : Severity.WARNING,
                scenario)
            .at(p99.hop)
            .needed(Micros.duration(p99.time()))
            .basis(basis)
            .atRisk(atRisk, stated ? 0 : readings.size())
            .suggested(Micros.duration(suggestion(p99)))
            .withMessage(sentence(p99, tooShort, basis, source)));
  }

  private Reading p99() {
    readings.sort(Comparator.comparingDouble(Reading::shareOfLimit));
    return readings.get(readings.size() - 1 - readings.size() / 100);
  }

  private static Basis basis(Reading reading) {
    if (reading.hop.kind() == LimitKind.IDLE && reading.sample.silenceInferred) {
      return Basis.ESTIMATED;
    }
    return reading.wasCut() ? Basis.AT_LEAST : Basis.OBSERVED;
  }

  /** A call that was cut needed more than it got, so the suggestion has a larger margin. */
  private long suggestion(Reading reading) {
    double factor = reading.wasCut() ? 1.6 : 1.2;
    return Micros.roundedUp(reading.time() * factor / (1 - headroom));
  }

  private String sentence(Reading reading, boolean tooShort, Basis basis, String source) {
    Hop hop = reading.hop;
    String measure =
        switch (hop.kind()) {
          case IDLE -> "silence";
          case HEADERS -> "wait for headers";
          case TOTAL, CONNECT -> "duration";
        };
    return "%s %s the %s%s of %s%s %s; %s%s"
        .formatted(
            hop.phrase(),
            tooShort ? "is too short for" : "leaves little headroom over",
            basis == Basis.ESTIMATED ? "estimated " : "",
            measure,
            reading.wasCut() ? "at least " : "",
            Micros.text(reading.time()),
            source,
            Preset.remedy(hop, suggestion(reading)),
            hop.side() == Hop.Side.CALLER ? ", or make the " + noun + " faster" : "");
  }
}
