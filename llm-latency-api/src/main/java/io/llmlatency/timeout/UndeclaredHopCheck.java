package io.llmlatency.timeout;

import io.llmlatency.timeout.TimeoutFinding.Basis;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import io.llmlatency.timeout.TimeoutFinding.Severity;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a timeout that nobody declared, by two signs: failures that cluster at one duration or one
 * length of silence, and healthy calls that do not outlast it.
 */
final class UndeclaredHopCheck {
  /** Refusals are quick and cluster too, so shorter failures are ignored. */
  private static final long SHORTEST_LIMIT = 200 * Micros.MILLISECOND;

  private static final long NARROWEST_CLUSTER = 100 * Micros.MILLISECOND;
  private static final double CLUSTER_WIDTH = 0.04;

  private final String scenario;
  private final List<TimeoutSample> samples;
  private final List<TimeoutSample> unexplained;

  /**
   * @param outlasting the healthy calls to the same endpoints that lasted as long
   */
  private record Cluster(LimitKind kind, long time, List<TimeoutSample> members, long outlasting) {
    int size() {
      return members.size();
    }

    boolean isRarelyOutlasted() {
      return outlasting <= size() / 10;
    }
  }

  UndeclaredHopCheck(String scenario, List<TimeoutSample> samples) {
    this.scenario = scenario;
    this.samples = samples;
    this.unexplained = samples.stream().filter(UndeclaredHopCheck::isUnexplained).toList();
  }

  Optional<TimeoutFinding> find() {
    if (unexplained.size() < LimitCheck.MIN_CALLS) {
      return Optional.empty();
    }
    List<Cluster> clusters =
        Stream.of(
                densest(LimitKind.TOTAL, sample -> sample.attempt),
                densest(LimitKind.IDLE, sample -> sample.silence))
            .filter(this::isTimeout)
            .sorted(
                Comparator.comparing(Cluster::isRarelyOutlasted)
                    .thenComparing(Cluster::size)
                    .reversed())
            .toList();
    if (clusters.isEmpty()) {
      return Optional.empty();
    }
    Cluster best = clusters.get(0);
    Cluster other = clusters.get(clusters.size() - 1);
    // For calls that never got a byte, duration and silence are equal, so either limit fits.
    boolean eitherKind =
        clusters.size() == 2
            && other.size() == best.size()
            && other.isRarelyOutlasted() == best.isRarelyOutlasted();
    return Optional.of(finding(best, eitherKind ? null : best.kind));
  }

  private static boolean isUnexplained(TimeoutSample sample) {
    return sample.termination != TerminationCause.NONE
        && sample.termination != TerminationCause.CANCELLED
        && sample.firedHop().isEmpty();
  }

  private Cluster densest(LimitKind kind, ToLongFunction<TimeoutSample> time) {
    List<TimeoutSample> sorted =
        unexplained.stream()
            .filter(sample -> time.applyAsLong(sample) >= SHORTEST_LIMIT)
            .filter(sample -> kind != LimitKind.IDLE || sample.endedInSilence)
            .sorted(Comparator.comparingLong(time))
            .toList();
    List<TimeoutSample> best = List.of();
    for (int from = 0, to = 0; from < sorted.size(); from++) {
      long lowest = time.applyAsLong(sorted.get(from));
      while (to < sorted.size() && time.applyAsLong(sorted.get(to)) <= lowest + width(lowest)) {
        to++;
      }
      if (to - from > best.size()) {
        best = sorted.subList(from, to);
      }
    }
    long middle = best.isEmpty() ? 0 : time.applyAsLong(best.get(best.size() / 2));
    Set<@Nullable String> endpoints = new HashSet<>();
    best.forEach(sample -> endpoints.add(sample.chain.endpoint()));
    long outlasting =
        samples.stream()
            .filter(
                sample ->
                    sample.termination == TerminationCause.NONE
                        && endpoints.contains(sample.chain.endpoint()))
            .filter(sample -> time.applyAsLong(sample) >= middle)
            .count();
    return new Cluster(kind, middle, best, outlasting);
  }

  /** An explicit timeout counts even if healthy calls last longer: they may take another route. */
  private boolean isTimeout(Cluster cluster) {
    int size = cluster.size();
    long candidates =
        unexplained.stream().filter(sample -> sample.attempt >= SHORTEST_LIMIT).count();
    boolean standsOut = size >= LimitCheck.MIN_CALLS && size * (size < 10 ? 2L : 4L) >= candidates;
    return standsOut
        && (cluster.isRarelyOutlasted()
            || cluster.members.stream()
                .noneMatch(sample -> sample.termination == TerminationCause.BROKEN));
  }

  private TimeoutFinding finding(Cluster cluster, @Nullable LimitKind kind) {
    long suggested = Micros.roundedUp(2.0 * cluster.time * (1 - CLUSTER_WIDTH));
    return TimeoutFinding.builder(Kind.UNDECLARED_HOP, Severity.ERROR, scenario)
        .hop(TimeoutFinding.UNDECLARED)
        .limitKind(kind)
        .limit(Micros.duration(cluster.time))
        .needed(Micros.duration(cluster.time))
        .basis(Basis.AT_LEAST)
        .atRisk(cluster.size(), samples.size())
        .suggested(Micros.duration(suggested))
        .withMessage(
            ("%s of %s calls were cut after %s%s, which points to an undeclared hop"
                    + " with %s limit%s; find it, raise it to %s and declare it")
                .formatted(
                    cluster.size(),
                    samples.size(),
                    Micros.text(cluster.time),
                    kind == LimitKind.IDLE ? " of silence" : "",
                    kind == null
                        ? "a total or idle"
                        : kind == LimitKind.IDLE ? "an idle" : "a total",
                    matchingDefaults(cluster, kind),
                    Micros.text(suggested)));
  }

  private static String matchingDefaults(Cluster cluster, @Nullable LimitKind kind) {
    TerminationCause termination = cluster.members.get(0).termination;
    return Preset.defaultsNear(
        cluster.time,
        hop -> (kind == null || hop.kind() == kind) && termination.canComeFrom(hop.side()));
  }

  private static long width(long time) {
    return Math.max(NARROWEST_CLUSTER, (long) (time * CLUSTER_WIDTH));
  }
}
