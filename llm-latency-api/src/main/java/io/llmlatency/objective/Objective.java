package io.llmlatency.objective;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.Figure;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.text.Formats;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A promise that a percentile of a figure stays under a limit, written as {@code ttft.p95<1.5s}, or
 * as {@code chat:ttft.p95<1.5s} for one scenario. It holds when at least that share of the calls is
 * within the limit. Immutable.
 */
public final class Objective {
  static final String INTER_TOKEN_LATENCY = "itl";

  private final @Nullable String scenario;
  private final @Nullable Enum<?> figure;
  private final double percentile;
  private final Duration limit;
  private final boolean inclusive;

  /** The figure is a call's or a turn's, and null stands for inter-token latency. */
  Objective(
      @Nullable String scenario,
      @Nullable Enum<?> figure,
      double percentile,
      Duration limit,
      boolean inclusive) {
    if (!(percentile > 0 && percentile <= 100)) {
      throw new IllegalArgumentException("the percentile must be above 0 and at most 100");
    } else if (limit.isNegative() || limit.isZero() || limit.toDays() > 366) {
      throw new IllegalArgumentException("the limit must be above zero and at most a year");
    }
    this.scenario = scenario == null ? null : Names.capped(Checks.notBlank("scenario", scenario));
    this.figure = figure;
    this.percentile = percentile;
    this.limit = limit;
    this.inclusive = inclusive;
  }

  /**
   * Reads {@code [scenario:]figure.percentile<limit}. The figure is a {@link Figure}, {@code turn},
   * {@code turn_first_answer} or {@code itl}; the percentile is like {@code p95} or {@code p99.9},
   * or is {@code max}; {@code <=} may stand for {@code <}; the limit's unit is {@code us}, {@code
   * ms}, {@code s}, {@code min} or {@code h}.
   *
   * @throws IllegalArgumentException with the text and what is wrong with it
   */
  public static Objective parse(String text) {
    return ObjectiveParser.parse(requireNonNull(text, "text"));
  }

  /** The scenario to which this applies, or the name of a turn. Absent if it applies to all. */
  public Optional<String> scenario() {
    return Optional.ofNullable(scenario);
  }

  /** The figure. Absent for turns, and for inter-token latency, which has many values a call. */
  public Optional<Figure> figure() {
    return figure instanceof Figure ofCall ? Optional.of(ofCall) : Optional.empty();
  }

  /** Whether this judges turns and not calls. */
  public boolean judgesTurns() {
    return figure instanceof TurnFigure;
  }

  Optional<TurnFigure> turnFigure() {
    return figure instanceof TurnFigure ofTurn ? Optional.of(ofTurn) : Optional.empty();
  }

  /** The percentile, such as 95. It is 100 for the maximum. */
  public double percentile() {
    return percentile;
  }

  /** The share that must be within the limit, such as 0.95. */
  public double target() {
    return BigDecimal.valueOf(percentile).movePointLeft(2).doubleValue();
  }

  /** The limit. */
  public Duration limit() {
    return limit;
  }

  boolean allows(Duration time) {
    return time.compareTo(limit) < (inclusive ? 1 : 0);
  }

  /** Whether this gives one scenario more time than an objective for all of them does. */
  boolean loosens(Objective general) {
    return scenario != null
        && general.scenario == null
        && Objects.equals(figure, general.figure)
        && percentile == general.percentile
        && limit.compareTo(general.limit) > 0;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Objective && toString().equals(other.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  /** Returns the objective as {@link #parse} reads it. */
  @Override
  public String toString() {
    boolean inSeconds = limit.toSeconds() > 0;
    return (scenario == null ? "" : scenario + ":")
        + (figure == null ? INTER_TOKEN_LATENCY : Formats.label(figure))
        + (percentile == 100 ? ".max" : ".p" + plain(BigDecimal.valueOf(percentile)))
        + (inclusive ? "<=" : "<")
        + plain(BigDecimal.valueOf(limit.toNanos(), inSeconds ? 9 : 6))
        + (inSeconds ? "s" : "ms");
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }
}
