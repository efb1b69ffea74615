package io.llmlatency.cli.analysis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.cli.report.LoadCurve;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.objective.ObjectiveSnapshot;
import io.llmlatency.objective.Objectives;
import io.llmlatency.report.Figures;
import io.llmlatency.stats.Group;
import io.llmlatency.stats.Percentiles;
import io.llmlatency.stats.Summary;
import io.llmlatency.text.Formats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Gathers the figures at each load: by a probe's steps where the calls have them, and otherwise by
 * how many calls were in flight. Thread-safe.
 */
final class LoadTally {
  private static final int MAX_CURVES = 16;
  private static final int MAX_CURVES_IN_FLIGHT = 4;
  private static final int MAX_POINTS = 256;

  /** A band with fewer calls is usually just the start or the end of a run. */
  private static final int MIN_CALLS_IN_A_BAND = 10;

  private final Objectives.Builder objectives;
  private final boolean hasObjectives;

  private final Map<Curve, Map<Double, Point>> curves = new HashMap<>();
  private final PromptSizes sizes = new PromptSizes();
  private int points;

  /** Calls whose loads can be compared. Two servers would blur each other's turning point. */
  private record Curve(LoadCurve.Kind kind, int promptTokens, String endpoint, String model) {}

  private record Point(
      String label, String scenario, Percentiles percentiles, Objectives objectives) {}

  LoadTally(Objectives.Builder objectives) {
    this.objectives = objectives;
    this.hasObjectives = !objectives.build().list().isEmpty();
  }

  synchronized void addToStep(CallRecord call, Step step) {
    int tokens = Objects.requireNonNullElse(step.promptTokens(), 0);
    sizes.add(tokens, call);
    // With several targets, the comparison shows each load instead.
    if (step.target() == null) {
      Load load = step.load();
      LoadCurve.Kind kind =
          load instanceof Load.Open ? LoadCurve.Kind.RATE : LoadCurve.Kind.CONCURRENCY;
      add(call, curve(kind, tokens, call.request()), load.level(), load::label);
    }
  }

  /** Adds a call of ordinary traffic to its band. Only an objective can need its gaps. */
  synchronized void addByCallsInFlight(CallRecord call, CallRecord withoutGaps) {
    Integer others = call.request().inFlightAtStart().orElse(null);
    if (others != null) {
      long top = Math.max(1, 2 * Long.highestOneBit(others));
      Curve curve = curve(LoadCurve.Kind.IN_FLIGHT, 0, call.request());
      add(hasObjectives ? call : withoutGaps, curve, (double) top, () -> band(top));
    }
  }

  /** Returns the curves that have at least two loads, and of ordinary traffic only the busiest. */
  synchronized List<LoadCurve> snapshot(List<String> unsustainable) {
    List<LoadCurve> all =
        curves.entrySet().stream()
            .sorted(
                Map.Entry.comparingByKey(
                    Comparator.comparing(Curve::kind)
                        .thenComparing(Curve::endpoint)
                        .thenComparing(Curve::model)
                        .thenComparing(Curve::promptTokens)))
            .map(
                curve ->
                    LoadCurve.of(
                        name(curve.getKey()),
                        curve.getKey().kind(),
                        points(curve.getKey().kind(), curve.getValue().values(), unsustainable)))
            .filter(curve -> curve.points().size() > 1)
            .toList();
    List<LoadCurve> minor =
        all.stream()
            .filter(curve -> curve.kind() == LoadCurve.Kind.IN_FLIGHT)
            .sorted(Comparator.comparingLong(LoadCurve::calls).reversed())
            .skip(MAX_CURVES_IN_FLIGHT)
            .toList();
    return all.stream().filter(curve -> !minor.contains(curve)).toList();
  }

  /** Says if generated prompts were not of the size that was asked for. */
  synchronized Optional<String> note() {
    return sizes.note();
  }

  private static Curve curve(LoadCurve.Kind kind, int promptTokens, CallRequest request) {
    return new Curve(
        kind,
        promptTokens,
        request.endpoint().orElse(Group.UNKNOWN),
        request.model().orElse(Group.UNKNOWN));
  }

  private static String band(long top) {
    return (top <= 2 ? "" : (top / 2 + 1) + "–") + top + " in flight";
  }

  private void add(CallRecord call, Curve curve, double load, Supplier<String> label) {
    if (curves.size() == MAX_CURVES && !curves.containsKey(curve)) {
      return;
    }
    Map<Double, Point> byLoad = curves.computeIfAbsent(curve, unused -> new TreeMap<>());
    Point point = byLoad.get(load);
    if (point == null && points < MAX_POINTS) {
      point =
          new Point(
              label.get(),
              call.request().scenario(),
              Percentiles.builder().wholeRun().maxKeys(1).build(),
              objectives.build());
      byLoad.put(load, point);
      points++;
    }
    if (point != null) {
      point.percentiles().onCall(call);
      if (hasObjectives) {
        point.objectives().onCall(call);
      }
    }
  }

  private static List<LoadCurve.Point> points(
      LoadCurve.Kind kind, Collection<Point> points, List<String> unsustainable) {
    List<LoadCurve.Point> found = new ArrayList<>();
    for (Point point : points) {
      Summary summary = point.percentiles().snapshot().total();
      ObjectiveSnapshot results = point.objectives().snapshot();
      Boolean met = results.judgedCalls() == 0 ? null : !results.anyMissed();
      if (kind != LoadCurve.Kind.IN_FLIGHT) {
        found.add(
            new LoadCurve.Point(
                point.label(),
                Figures.withRates(summary),
                met,
                unsustainable.contains(point.scenario())));
      } else if (summary.calls() >= MIN_CALLS_IN_A_BAND) {
        found.add(new LoadCurve.Point(point.label(), Figures.of(summary), met, false));
      }
    }
    return found;
  }

  private String name(Curve curve) {
    List<String> parts = new ArrayList<>();
    if (varies(Curve::promptTokens) && curve.promptTokens() > 0) {
      parts.add(Formats.count(sizes.actual(curve.promptTokens())) + "-token prompts");
    }
    if (varies(Curve::model)) {
      parts.add(Formats.name(curve.model()));
    }
    if (varies(Curve::endpoint)) {
      parts.add(Formats.name(curve.endpoint()));
    }
    return String.join(", ", parts);
  }

  private boolean varies(Function<Curve, Object> part) {
    return curves.keySet().stream().map(part).distinct().count() > 1;
  }
}
