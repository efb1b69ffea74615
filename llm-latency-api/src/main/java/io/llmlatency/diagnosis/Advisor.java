package io.llmlatency.diagnosis;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.statistics.Statistics;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;

/** Draws a diagnosis from a tally of calls, and decides which levers to advise. */
final class Advisor {
  /** A lever is advised only for a phase with this share of the typical or the slowest calls. */
  private static final double LEAST_SHARE = 0.25;

  /** With more load than this in the typical call, cutting its work treats the wrong cause. */
  private static final double MOST_LOAD = 1.0 / 3;

  /** Changing models is costly, so the alternative must be about ten times as fast. */
  private static final double LEAST_SPEED_UP = 8;

  /** The first few calls also pay for connecting and for loading classes. */
  static final int FEWEST_CALLS = 5;

  static final double LEAST_ADVISED_GAIN = 0.05;

  private static final double LEAST_SHOWN_GAIN = 0.01;

  private final Facts facts;
  private final DiagnosisTally tally;
  private final Load load;
  private final Breakdown typical;
  private final Optional<Breakdown> slowest;

  /** The sample's durations, sorted: as they were, and as they would be with each lever. */
  private final double[] durations;

  private final Map<Lever, double[]> durationsWith = new EnumMap<>(Lever.class);

  private Advisor(Facts facts) {
    this.facts = facts;
    this.tally = facts.tally;
    this.load = facts.load;
    this.typical = facts.typical;
    this.slowest = facts.slowest;
    this.durations = facts.sample.stream().mapToDouble(call -> call.duration).toArray();
    for (Lever lever : Lever.values()) {
      durationsWith.put(lever, durationsWith(lever).sorted().toArray());
    }
  }

  static Optional<Diagnosis> diagnose(DiagnosisTally tally) {
    List<SampledCall> sample = tally.sample.quickestFirst();
    return sample.isEmpty()
        ? Optional.empty()
        : Optional.of(new Advisor(new Facts(tally, sample)).diagnosis());
  }

  private Diagnosis diagnosis() {
    List<Saving> savings =
        Arrays.stream(Lever.values())
            .filter(
                lever ->
                    gain(lever) >= LEAST_SHOWN_GAIN || (lever == Lever.CAPACITY && load.isHidden()))
            .sorted(Comparator.comparing(this::timeSaved).reversed())
            .map(this::saving)
            .sorted(
                Comparator.comparing((Saving saving) -> !saving.advised())
                    .thenComparing(saving -> !saving.advised() || saving.lever() != Lever.CAPACITY))
            .toList();
    List<Saving> advice = savings.stream().filter(Saving::advised).toList();
    Causes causes = new Causes(facts, advice);
    return new Diagnosis(
        tally.calls(),
        tally.leftOut.count(),
        2 * tally.estimated > tally.calls(),
        load.isShown(),
        typical,
        slowest,
        tally.server(),
        causes.conclusion(),
        new Findings(tally, load, typical, slowest).sentences(causes.findings()),
        savings);
  }

  private boolean mayBeLoad() {
    boolean mayQueue =
        typical.mainPhase() == Phase.SERVER && 2 * tally.queueOrPrefill > tally.calls();
    return load.isUpperBound() && (mayQueue || !load.usualSigns().isEmpty());
  }

  private Saving saving(Lever lever) {
    Optional<String> objection = objection(lever);
    String end = objection.map(reason -> "; " + reason).orElse("") + ".";
    if (lever == Lever.CAPACITY && load.isHidden() && gain(lever, 50) < LEAST_ADVISED_GAIN) {
      String text = change(lever) + " would help, but nothing shows by how much" + end;
      return new Saving(lever, Optional.empty(), Optional.empty(), objection.isEmpty(), text);
    }
    Duration p50 = with(lever, typical, 50);
    Optional<Duration> p95 = slowest.map(tail -> Durations.max(p50, with(lever, tail, 95)));
    List<String> cuts = new ArrayList<>();
    if (gain(lever, 50) >= LEAST_SHOWN_GAIN) {
      cuts.add(cut("P50", typical, p50));
    }
    if (p95.isPresent() && gain(lever, 95) >= LEAST_SHOWN_GAIN) {
      cuts.add(cut("P95", slowest.orElseThrow(), p95.get()));
    }
    String further = lever == Lever.CAPACITY && load.mayBeMore() ? ", or further" : "";
    String text = change(lever) + " would cut " + String.join(" and ", cuts) + further + end;
    return new Saving(lever, Optional.of(p50), p95, objection.isEmpty(), text);
  }

  private String change(Lever lever) {
    Alternative other = tally.alternative;
    if (lever == Lever.FASTER_MODEL && other != null) {
      return "Switching to " + other.name() + ", at " + pace(other.timePerToken()) + ",";
    } else if (lever == Lever.PREFIX_CACHE && tally.hasUnreadCache()) {
      return "Prompts that begin alike, so that 80% of each is read from the cache,";
    }
    return Formats.capitalised(lever.change());
  }

  private Optional<String> objection(Lever lever) {
    Phase phase = lever.phase();
    boolean cutsWork = phase == Phase.PREFILL || phase == Phase.DECODE;
    Breakdown worst = slowest.orElse(typical);
    double share = Math.max(share(lever, typical), share(lever, worst));
    double loadShare = typical.load().map(LoadShare::load).orElse(0.0);
    if (tally.calls() < FEWEST_CALLS) {
      return Optional.of("but that rests on only " + Formats.count(tally.calls(), "call"));
    } else if (lever == Lever.CAPACITY && load.isHidden()) {
      return Optional.empty();
    } else if (share < LEAST_SHARE && worst.mainPhase() != phase) {
      return Optional.of(
          "%s of the %s time is %s"
              .formatted(
                  Formats.percent(worst.share(worst.mainPhase())),
                  slowest.isPresent() ? "slowest calls'" : "typical call's",
                  Formats.label(worst.mainPhase())));
    } else if (cutsWork && loadShare > MOST_LOAD && load.isShown()) {
      return Optional.of("but " + Formats.percent(loadShare) + " of the typical call is load");
    } else if (cutsWork && mayBeLoad()) {
      return Optional.of("but that time may be load");
    } else if (gain(lever) < LEAST_ADVISED_GAIN) {
      return Optional.of("that is less than " + Formats.percent(LEAST_ADVISED_GAIN));
    }
    return lever == Lever.FASTER_MODEL ? objectionToSwitching() : Optional.empty();
  }

  /** The share of some calls' time that a lever works on. */
  static double share(Lever lever, Breakdown calls) {
    double phase = calls.share(lever.phase());
    return lever == Lever.CAPACITY ? calls.load().map(LoadShare::load).orElse(phase) : phase;
  }

  private Optional<String> objectionToSwitching() {
    if (facts.breakdown(50, 0, 1).share(Phase.DECODE) <= 0.5) {
      return Optional.of("but decode is no more than half of the time");
    } else if (tally.alternative == null) {
      return Optional.of("a switch is worth it for about ten times the pace, and none was stated");
    }
    double median =
        Statistics.nearestRank(
            facts.sample.stream()
                .mapToDouble(SampledCall::paceWithoutSlowdown)
                .filter(Double::isFinite)
                .toArray(),
            0.5);
    Duration pace = Durations.ofMillis(Double.isNaN(median) ? 0 : median);
    return pace.toNanos() >= LEAST_SPEED_UP * tally.alternative.timePerToken().toNanos()
        ? Optional.empty()
        : Optional.of("but that is not about ten times as fast as the present " + pace(pace));
  }

  private Duration timeSaved(Lever lever) {
    Duration atMedian = typical.duration().minus(with(lever, typical, 50));
    return slowest
        .map(tail -> atMedian.plus(tail.duration()).minus(with(lever, tail, 95)))
        .orElse(atMedian);
  }

  /** The sample gives the share that is saved, and all the calls the time that it is a share of. */
  private Duration with(Lever lever, Breakdown before, double percent) {
    return Durations.ofMillis(Durations.toMillis(before.duration()) * (1 - gain(lever, percent)));
  }

  /** The share of P50 or of P95 that a lever saves, whichever is larger. */
  private double gain(Lever lever) {
    return Math.max(gain(lever, 50), slowest.isPresent() ? gain(lever, 95) : 0);
  }

  private double gain(Lever lever, double percent) {
    double after = Statistics.ofSorted(requireNonNull(durationsWith.get(lever)), percent / 100);
    return 1 - after / Statistics.ofSorted(durations, percent / 100);
  }

  private DoubleStream durationsWith(Lever lever) {
    return switch (lever) {
      case CAPACITY -> load.durationsWithout();
      case NEARER_REGION ->
          facts.sample.stream().mapToDouble(call -> call.duration - facts.travelling(call) / 2);
      default -> facts.sample.stream().mapToDouble(call -> call.duration - call.saved(lever));
    };
  }

  private static String cut(String name, Breakdown before, Duration after) {
    return name + " from " + Formats.time(before.duration()) + " to " + Formats.time(after);
  }

  private static String pace(Duration timePerToken) {
    return Formats.time(timePerToken) + " a token";
  }
}
