package io.llmlatency.cli.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.llmlatency.call.CallRecord;
import io.llmlatency.cli.comparison.Side;
import io.llmlatency.cli.comparison.StepTally;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.internal.report.Figures;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.objective.Objectives;
import io.llmlatency.stats.Group;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Gathers the figures at each load: by a probe's steps where the calls have them, and otherwise by
 * how many calls were in flight. Not thread-safe.
 */
final class LoadCurves {
  private static final int MAX_KEPT_IN_FLIGHT = 16;
  private static final int MAX_SHOWN_IN_FLIGHT = 4;

  /** A band with fewer calls is usually just the start or the end of a run. */
  private static final int MIN_CALLS_IN_A_BAND = 10;

  private static final Comparator<Curve> ORDER =
      Comparator.comparing(Curve::kind)
          .thenComparing(Curve::endpoint)
          .thenComparing(Curve::model)
          .thenComparing(Curve::promptTokens);

  private final Objectives.Builder objectives;
  private final Map<Curve, Map<Step, StepTally>> curves = new TreeMap<>(ORDER);

  /** By how many the server's metrics showed more calls of others than of ours, over all calls. */
  private final Map<Curve, Double> othersLead = new HashMap<>();

  private int steps;

  /** Calls whose loads can be compared. Two servers would blur each other's turning point. */
  private record Curve(Load.Kind kind, String endpoint, String model, int promptTokens) {}

  LoadCurves(Objectives.Builder objectives) {
    this.objectives = objectives;
  }

  void add(CallRecord call, Step step) {
    Curve curve =
        new Curve(
            step.load().kind(),
            call.request().endpoint().orElse(Group.UNKNOWN),
            call.request().model().orElse(Group.UNKNOWN),
            requireNonNullElse(step.promptTokens(), 0));
    StepTally tally = curves.getOrDefault(curve, Map.of()).get(step);
    if (tally == null && hasRoomFor(curve)) {
      tally = new StepTally(objectives.build(), step.load().isOpen(), /* compared= */ false);
      curves.computeIfAbsent(curve, unused -> new HashMap<>()).put(step, tally);
      steps++;
    }
    if (tally != null) {
      tally.add(call);
      int own = 1 + call.request().inFlightAtStart().orElse(0);
      call.reply()
          .serverLoad()
          .map(load -> load.running().orElse(0.0) + load.waiting().orElse(0.0) - 2 * own)
          .ifPresent(lead -> othersLead.merge(curve, lead, Double::sum));
    }
  }

  /** Returns the steps whose queue was still growing at their end. */
  Stream<Step> unsustainable() {
    return curves.values().stream()
        .flatMap(curve -> curve.entrySet().stream())
        .filter(step -> step.getValue().side("", /* rounds= */ 1).unsustainable())
        .map(Map.Entry::getKey);
  }

  /** Returns the curves that have at least two loads, and of ordinary traffic only the busiest. */
  List<LoadCurve> snapshot(PromptSizes sizes) {
    List<LoadCurve> all = new ArrayList<>();
    curves.forEach(
        (curve, tallies) ->
            all.add(
                LoadCurve.of(
                    name(curve, sizes),
                    curve.kind(),
                    points(tallies),
                    othersLead.getOrDefault(curve, 0.0) > 0)));
    all.removeIf(curve -> curve.points().size() < 2);
    all.removeAll(
        all.stream()
            .filter(curve -> !curve.isSweep())
            .sorted(Comparator.comparingLong(LoadCurve::calls).reversed())
            .skip(MAX_SHOWN_IN_FLIGHT)
            .toList());
    return all;
  }

  private boolean hasRoomFor(Curve curve) {
    return steps < StepTallies.MAX_STEPS
        && (curve.kind() != Load.Kind.IN_FLIGHT
            || curves.size() < MAX_KEPT_IN_FLIGHT
            || curves.containsKey(curve));
  }

  private static List<LoadCurve.Point> points(Map<Step, StepTally> tallies) {
    List<LoadCurve.Point> points = new ArrayList<>();
    for (Step step : tallies.keySet().stream().sorted(Step.ORDER).toList()) {
      Side side = requireNonNull(tallies.get(step)).side(step.load().label(), /* rounds= */ 1);
      boolean isBand = step.load().kind() == Load.Kind.IN_FLIGHT;
      if (!isBand || side.calls() >= MIN_CALLS_IN_A_BAND) {
        Figures figures = isBand ? Figures.of(side.summary()) : Figures.withRates(side.summary());
        points.add(
            new LoadCurve.Point(
                side.name(), figures, side.meetsObjectives(), side.unsustainable()));
      }
    }
    return points;
  }

  private String name(Curve curve, PromptSizes sizes) {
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
