package io.llmlatency.cli.report;

import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says at which step of a sweep load takes over, and up to which the objectives hold. */
final class LoadText {
  private static final int MAX_CURVES_IN_HEADLINE = 3;

  private LoadText() {}

  /** Returns the turning points in one sentence, if there are any. */
  static Optional<String> headline(List<LoadCurve> curves) {
    List<String> points =
        curves.stream()
            .filter(curve -> curve.loadTakesOverAt() != null)
            .limit(MAX_CURVES_IN_HEADLINE)
            .map(
                curve ->
                    (turningPoint(curve) == 0 ? "by " : "at ")
                        + withUnit(curve.loadTakesOverAt())
                        + (curve.name().isEmpty() ? "" : " for " + curve.name()))
            .toList();
    return points.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "By estimate, load (queue plus slowdown) takes over "
                + String.join(", and ", points)
                + ".");
  }

  /** Returns a sentence or two for each curve. */
  static List<String> sentences(List<LoadCurve> curves) {
    return curves.stream()
        .map(
            curve ->
                Formats.capitalised(
                        (curve.name().isEmpty() ? "" : "for " + curve.name() + ", ") + load(curve))
                    + objectives(curve))
        .toList();
  }

  private static String load(LoadCurve curve) {
    List<LoadCurve.Point> points = curve.points();
    int turn = turningPoint(curve);
    String subject = "load's share of the time";
    if (turn > 0) {
      return subject
          + " goes from "
          + share(points.get(turn - 1))
          + " to "
          + share(points.get(turn))
          + ".";
    } else if (turn == 0) {
      return subject + " is already " + share(points.get(0)) + ", the lightest step.";
    }
    LoadCurve.Point heaviest = points.get(points.size() - 1);
    String at = " at " + withUnit(heaviest.load());
    Phase main = heaviest.figures().summary().mainPhase().orElse(null);
    if (main == null) {
      return "no call succeeded" + at + ".";
    }
    if (main == Phase.CLIENT) {
      return "most of the time" + at + " is a backlog in the client, which the server never saw.";
    } else if (heaviest.loadShare().isEmpty()
        || (main == Phase.SERVER && heaviest.figures().summary().load().isEmpty())) {
      return "the time" + at + " could not be split, so the load is not known.";
    }
    return isLowerBound(heaviest)
        ? "load's share of the time is " + share(heaviest) + ", and the rest may be work or load."
        : "load does not take over: its share of the time is " + share(heaviest) + ".";
  }

  private static String objectives(LoadCurve curve) {
    if (curve.meetsObjectivesUpTo() != null) {
      return " The objectives hold up to " + withUnit(curve.meetsObjectivesUpTo()) + ".";
    }
    return Boolean.FALSE.equals(curve.points().get(0).meetsObjectives())
        ? " The objectives are missed even at the lightest load."
        : "";
  }

  private static int turningPoint(LoadCurve curve) {
    return curve.points().stream()
        .map(LoadCurve.Point::load)
        .collect(Collectors.toCollection(ArrayList::new))
        .indexOf(curve.loadTakesOverAt());
  }

  private static String share(LoadCurve.Point point) {
    return point
            .loadShare()
            .map(
                share ->
                    (isLowerBound(point) ? "at least " : "about ") + Math.round(share * 100) + "%")
            .orElse("unknown")
        + " at "
        + withUnit(point.load());
  }

  private static boolean isLowerBound(LoadCurve.Point point) {
    return point.figures().summary().load().filter(LoadShare::isLowerBound).isPresent();
  }

  /** Turns {@code 4/s} into {@code 4 calls/s}. */
  private static String withUnit(@Nullable String label) {
    String load = String.valueOf(label);
    String noun = load.matches("1[ /].*") ? " call" : " calls";
    return load.replaceFirst("^[^ /]+", "$0" + noun).replace("1 call at once", "1 call at a time");
  }
}
