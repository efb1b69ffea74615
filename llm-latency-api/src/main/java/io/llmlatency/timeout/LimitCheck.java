package io.llmlatency.timeout;

import io.llmlatency.timeout.TimeoutFinding.Basis;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import io.llmlatency.timeout.TimeoutFinding.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * One timeout setting, and the calls that ran under it. Each call is held to the value that the
 * setting had for it. Percentiles are exact, by nearest rank.
 */
final class LimitCheck {
  /** Fewer calls than this are chance, unless they were cut. */
  static final int MIN_CALLS = 3;

  private final List<Reading> readings = new ArrayList<>();

  private record Reading(TimeoutSample sample, Hop hop) {
    long time() {
      return sample.against(hop);
    }

    double shareOfLimit() {
      return (double) time() / Math.max(1, hop.limitMicros());
    }
  }

  LimitCheck(Hop setting, List<TimeoutSample> samples) {
    for (TimeoutSample sample : samples) {
      Hop hop = sample.chain.find(setting);
      if (hop != null && sample.of(hop) != Micros.UNKNOWN) {
        readings.add(new Reading(sample, hop));
      }
    }
  }

  Optional<Headroom> headroom(String scenario) {
    if (readings.isEmpty()) {
      return Optional.empty();
    }
    Reading p99 = p99();
    return Optional.of(new Headroom(scenario, p99.hop, Micros.duration(p99.time())));
  }

  /** Judges real calls. */
  Optional<TimeoutFinding> observed(String scenario, double headroom) {
    int over = 0;
    int near = 0;
    for (Reading reading : readings) {
      over += reading.sample.exceeds(reading.hop) ? 1 : 0;
      near += reading.sample.isNear(reading.hop, headroom) ? 1 : 0;
    }
    int beyondP99 = readings.size() / 100;
    boolean tooShort = over > beyondP99;
    if (!tooShort && (near <= beyondP99 || near < MIN_CALLS)) {
      return Optional.empty();
    }
    Reading p99 = p99();
    Basis basis = basis(p99);
    int atRisk = tooShort ? over : near;
    String source = "at P99 (%d of %d calls at risk)".formatted(atRisk, readings.size());
    return Optional.of(
        start(scenario, p99, tooShort, basis, headroom)
            .atRisk(atRisk, readings.size())
            .withMessage(sentence(p99, tooShort, basis, source, headroom)));
  }

  /** Judges a single expected call. */
  Optional<TimeoutFinding> stated(String scenario, double headroom) {
    if (readings.isEmpty() || !readings.get(0).sample.isNear(readings.get(0).hop, headroom)) {
      return Optional.empty();
    }
    Reading only = readings.get(0);
    boolean tooShort = only.sample.exceeds(only.hop);
    return Optional.of(
        start(scenario, only, tooShort, Basis.STATED, headroom)
            .withMessage(sentence(only, tooShort, Basis.STATED, "that is expected", headroom)));
  }

  private Reading p99() {
    readings.sort(Comparator.comparingDouble(Reading::shareOfLimit));
    return readings.get(readings.size() - 1 - readings.size() / 100);
  }

  private static Basis basis(Reading reading) {
    if (reading.hop.kind() == LimitKind.IDLE && reading.sample.silenceInferred) {
      return Basis.ESTIMATED;
    }
    return reading.sample.termination == TerminationCause.NONE ? Basis.OBSERVED : Basis.AT_LEAST;
  }

  private static TimeoutFinding.Builder start(
      String scenario, Reading reading, boolean tooShort, Basis basis, double headroom) {
    TimeoutFinding.Builder finding =
        tooShort
            ? TimeoutFinding.builder(Kind.TOO_SHORT, Severity.ERROR, scenario)
            : TimeoutFinding.builder(Kind.LITTLE_HEADROOM, Severity.WARNING, scenario);
    return finding
        .at(reading.hop)
        .needed(Micros.duration(reading.time()))
        .basis(basis)
        .suggested(Micros.duration(suggestion(reading, headroom)));
  }

  /** A call that was cut shows no upper bound, so it gets more room. */
  private static long suggestion(Reading reading, double headroom) {
    double factor = reading.sample.termination == TerminationCause.NONE ? 1.2 : 1.6;
    return Micros.roundedUp(reading.time() * factor / (1 - headroom));
  }

  private static String sentence(
      Reading reading, boolean tooShort, Basis basis, String source, double headroom) {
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
            reading.sample.termination == TerminationCause.NONE ? "" : "at least ",
            Micros.text(reading.time()),
            source,
            Preset.remedy(hop, suggestion(reading, headroom)),
            hop.side() == Hop.Side.CALLER ? ", or make the calls faster" : "");
  }
}
