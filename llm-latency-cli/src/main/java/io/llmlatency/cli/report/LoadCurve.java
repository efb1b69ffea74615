package io.llmlatency.cli.report;

import io.llmlatency.call.Phase;
import io.llmlatency.report.Figures;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How one kind of call performs as the load rises.
 *
 * @param name what sets these calls apart from those of other curves, or empty
 * @param kind what the load is measured in
 * @param points the loads, lightest first
 * @param queueTakesOverAt the lightest load from which on the queue is the largest phase
 * @param meetsObjectivesUpTo the heaviest load up to which every objective is met
 */
public record LoadCurve(
    String name,
    Kind kind,
    List<Point> points,
    @Nullable String queueTakesOverAt,
    @Nullable String meetsObjectivesUpTo) {

  /** What a load is measured in. */
  public enum Kind {
    /** Calls per second, in an open loop. */
    RATE,
    /** Calls at once, in a closed loop. */
    CONCURRENCY,
    /** The calls that happened to be running, in traffic that was no sweep. */
    IN_FLIGHT
  }

  /**
   * The figures at one load.
   *
   * @param load the load, such as {@code 4/s}
   * @param figures its calls' figures
   * @param meetsObjectives null with no objective to judge by
   * @param unsustainable whether the queue was still growing at the end
   */
  public record Point(
      String load, Figures figures, @Nullable Boolean meetsObjectives, boolean unsustainable) {
    boolean isMostlyQueue() {
      return figures.summary().mainPhase().equals(Optional.of(Phase.QUEUE));
    }
  }

  /**
   * Finds the turning points. A load at which no call succeeded has no phases, and is passed over.
   */
  public static LoadCurve of(String name, Kind kind, List<Point> points) {
    String takeover = null;
    for (Point point : points) {
      if (point.isMostlyQueue()) {
        takeover = takeover == null ? point.load() : takeover;
      } else if (point
          .figures()
          .summary()
          .mainPhase()
          .filter(phase -> phase != Phase.CLIENT)
          .isPresent()) {
        takeover = null;
      }
    }
    String met =
        points.stream()
            .takeWhile(
                point -> Boolean.TRUE.equals(point.meetsObjectives()) && !point.unsustainable())
            .map(Point::load)
            .reduce((lighter, heavier) -> heavier)
            .orElse(null);
    return new LoadCurve(name, kind, points, takeover, met);
  }

  /** The number of calls at all loads. */
  public long calls() {
    return points.stream().mapToLong(point -> point.figures().summary().calls()).sum();
  }

  /** Whether any queue on this curve comes from a floor. */
  public boolean estimated() {
    return points.stream().anyMatch(point -> point.figures().estimated());
  }
}
