package io.llmlatency.cli.report;

import io.llmlatency.call.Phase;
import io.llmlatency.cli.comparison.MeanCall;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.internal.report.Figures;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How one kind of call performs as the load rises.
 *
 * @param name what sets these calls apart from those of other curves, or empty
 * @param kind what the load is measured in
 * @param points the loads, lightest first
 * @param loadTakesOverAt the lightest load from which on most of the time is queue and slowdown
 * @param queueTakesOverAt the lightest load from which on the queue is the largest phase
 * @param meetsObjectivesUpTo the heaviest load up to which every objective is met
 */
record LoadCurve(
    String name,
    Load.Kind kind,
    List<Point> points,
    @Nullable String loadTakesOverAt,
    @Nullable String queueTakesOverAt,
    @Nullable String meetsObjectivesUpTo) {

  /**
   * The figures at one load.
   *
   * @param load the load, such as {@code 4/s}
   * @param figures its calls' figures
   * @param meetsObjectives null with no objective to judge by
   * @param unsustainable whether the queue was still growing at the end
   */
  record Point(
      String load, Figures figures, @Nullable Boolean meetsObjectives, boolean unsustainable) {
    Optional<Double> loadShare() {
      return MeanCall.of(figures.summary()).map(MeanCall::loadShare);
    }

    private boolean hasMostly(Phase phase) {
      return figures.summary().mainPhase().equals(Optional.of(phase));
    }
  }

  /**
   * Finds the turning points. Load that is others' has none: it keeps more of our calls in flight,
   * but they do not cause it.
   *
   * @param mostlyOthers whether most of the calls that the server's metrics showed were not ours
   */
  static LoadCurve of(String name, Load.Kind kind, List<Point> points, boolean mostlyOthers) {
    boolean loadedAnyway = !points.isEmpty() && points.get(0).loadShare().orElse(0.0) > 0.25;
    List<Point> ours =
        kind == Load.Kind.IN_FLIGHT && (mostlyOthers || loadedAnyway) ? List.of() : points;
    String met =
        points.stream()
            .takeWhile(
                point -> Boolean.TRUE.equals(point.meetsObjectives()) && !point.unsustainable())
            .map(Point::load)
            .reduce((lighter, heavier) -> heavier)
            .orElse(null);
    return new LoadCurve(
        name,
        kind,
        points,
        holdsFrom(ours, point -> point.loadShare().orElse(0.0) > 0.5),
        holdsFrom(ours, point -> point.hasMostly(Phase.QUEUE)),
        met);
  }

  boolean isSweep() {
    return kind != Load.Kind.IN_FLIGHT;
  }

  /** The number of calls at all loads. */
  long calls() {
    return points.stream().mapToLong(point -> point.figures().summary().calls()).sum();
  }

  /**
   * Returns the lightest load from which on a condition holds. A point with no successful call, or
   * with a backlog in the client, does not count against it.
   */
  private static @Nullable String holdsFrom(List<Point> points, Predicate<Point> condition) {
    String from = null;
    for (Point point : points) {
      if (condition.test(point)) {
        from = from == null ? point.load() : from;
      } else if (point.figures().summary().mainPhase().isPresent()
          && !point.hasMostly(Phase.CLIENT)) {
        from = null;
      }
    }
    return from;
  }
}
