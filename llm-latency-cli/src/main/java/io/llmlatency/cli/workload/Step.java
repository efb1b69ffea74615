package io.llmlatency.cli.workload;

import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One point of a sweep. Its calls carry it as their scenario's name, so that a report on the log
 * finds the sweep again.
 *
 * @param promptTokens the size of generated prompts, or null for requests of any size
 * @param load the load
 * @param target the target's letter if several were compared, and otherwise null
 */
public record Step(@Nullable Integer promptTokens, Load load, @Nullable String target) {
  /**
   * The scenario of the unloaded calls from which the floor is learned, which reports set apart.
   */
  public static final String CALIBRATION = "probe calibration";

  /** By prompt size, and then by load. */
  public static final Comparator<Step> ORDER =
      Comparator.comparing((Step step) -> Objects.requireNonNullElse(step.promptTokens(), 0))
          .thenComparing(step -> step.load().kind())
          .thenComparingDouble(step -> step.load().level())
          .thenComparing(step -> String.valueOf(step.target()));

  private static final String NUMBER = "(\\d{1,9}(?:\\.\\d{1,20})?)";
  private static final Pattern SCENARIO =
      Pattern.compile(
          "(?:(\\d{1,9}) tokens, )?(?:(\\d{1,9}) at once|%s/s(?: \\(scale %s\\))?)(?:, target ([A-Z]))?"
              .formatted(NUMBER, NUMBER));

  /** Returns the name of this step's scenario, such as {@code 2000 tokens, 4/s}. */
  public String scenario() {
    return (promptTokens == null ? "" : promptTokens + " tokens, ")
        + load.label()
        + (target == null ? "" : ", target " + target);
  }

  /** Returns the same step for another target, or for none. */
  public Step withTarget(@Nullable String name) {
    return new Step(promptTokens, load, name);
  }

  /** Returns the step that a scenario stands for, if any. */
  public static Optional<Step> parse(String scenario) {
    Matcher parts = SCENARIO.matcher(scenario);
    if (!parts.matches()) {
      return Optional.empty();
    }
    Load load =
        parts.group(2) != null
            ? Load.closed(Integer.parseInt(parts.group(2)))
            : new Load(
                Load.Kind.RATE,
                Double.parseDouble(parts.group(3)),
                parts.group(4) == null ? 0 : Double.parseDouble(parts.group(4)));
    return Optional.of(
        new Step(
            parts.group(1) == null ? null : Integer.valueOf(parts.group(1)), load, parts.group(5)));
  }
}
