package io.llmlatency.objective;

import io.llmlatency.call.Figure;
import io.llmlatency.internal.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an objective piece by piece, so that an error can name the piece that is wrong. */
final class ObjectiveParser {
  private static final String EXAMPLE = "ttft.p95<1.5s";
  private static final Pattern PERCENTILE = Pattern.compile("p(\\d{1,3}(?:\\.\\d{1,6})?)");
  private static final Pattern TWO_IN_A_ROW = Pattern.compile("<=?\\h*[\\d.]+\\h*\\pL+\\b.*<");

  private ObjectiveParser() {}

  static Objective parse(String text) {
    try {
      if (TWO_IN_A_ROW.matcher(text).find()) {
        throw new IllegalArgumentException("write one objective at a time");
      }
      // A scenario's name may hold any character, and the rest never holds a colon.
      int colon = text.lastIndexOf(':');
      String scenario = colon < 0 ? null : text.substring(0, colon).strip();
      return parseCondition(scenario, text.substring(colon + 1).toLowerCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("objective \"" + text + "\": " + e.getMessage(), e);
    }
  }

  private static Objective parseCondition(@Nullable String scenario, String text) {
    int sign = text.indexOf('<');
    if (sign < 0) {
      throw new IllegalArgumentException(
          text.contains(">")
              ? "a limit is an upper bound, so use <, as in " + EXAMPLE
              : "there is no < and limit, as in '" + EXAMPLE + "' (a shell needs the quotes)");
    }
    int dot = text.indexOf('.');
    if (dot < 0 || dot > sign) {
      throw new IllegalArgumentException(
          "expected a figure, a dot and a percentile before the <, as in " + EXAMPLE);
    }
    boolean inclusive = text.startsWith("<=", sign);
    return new Objective(
        scenario,
        figure(text.substring(0, dot).strip()),
        percentile(text.substring(dot + 1, sign).strip()),
        Formats.parseTime(text.substring(sign + (inclusive ? 2 : 1)).strip()),
        inclusive);
  }

  private static @Nullable Enum<?> figure(String name) {
    if (name.equals(Objective.INTER_TOKEN_LATENCY)) {
      return null;
    }
    List<String> names = new ArrayList<>();
    List<Enum<?>> figures = new ArrayList<>(List.of(Figure.values()));
    figures.addAll(List.of(TurnFigure.values()));
    for (Enum<?> figure : figures) {
      if (Formats.label(figure).equals(name.replace('-', '_'))) {
        return figure;
      }
      names.add(Formats.label(figure));
    }
    throw new IllegalArgumentException(
        "\"%s\" is not a figure; use %s or %s, after \"scenario:\" for one scenario"
            .formatted(name, String.join(", ", names), Objective.INTER_TOKEN_LATENCY));
  }

  private static double percentile(String text) {
    Matcher matcher = PERCENTILE.matcher(text);
    if (matcher.matches()) {
      return Double.parseDouble(matcher.group(1));
    } else if (text.equals("max")) {
      return 100;
    }
    throw new IllegalArgumentException(
        "\"" + text + "\" is not a percentile, such as p50, p95, p99.9 or max");
  }
}
