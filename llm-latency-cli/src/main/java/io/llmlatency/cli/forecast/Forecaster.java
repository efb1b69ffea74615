package io.llmlatency.cli.forecast;

import io.llmlatency.call.Figure;
import io.llmlatency.cli.forecast.Capacity.Headroom;
import io.llmlatency.cli.forecast.Projection.Estimate;
import io.llmlatency.cli.forecast.Projection.Percentile;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.objective.Compliance;
import io.llmlatency.objective.Objective;
import io.llmlatency.stats.Summary;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers a report's questions about capacity, or says why it cannot. */
public final class Forecaster {
  private static final List<Double> CURVE = List.of(0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0);
  private static final List<Double> GROWTH = List.of(1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0);
  private static final List<Double> CAPACITIES = List.of(1.25, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0);
  private static final Set<Figure> FIGURES = Set.of(Figure.DURATION, Figure.TTFT, Figure.TPOT);
  private static final double MOST_ERROR_TODAY = 0.15;

  private final Summary total;
  private final Traffic traffic;
  private final Replica replica;
  private final Projection today;

  /** The forecast at each scale that was asked for, and what a report shows unasked. */
  public record Result(List<Forecast> forecasts, Capacity capacity) {}

  private Forecaster(Stretches calls, Summary total) throws NoForecast {
    this.total = total;
    this.traffic = new Traffic(calls);
    this.replica = Replica.of(traffic);
    this.today = new Projection(replica, 1, 1);
    for (int percent : List.of(50, 95)) {
      Percentile duration = new Percentile(Figure.DURATION, percent, null);
      double error = Math.abs(today.millis(duration, today.run) / observed(duration) - 1);
      NoForecast.unless(
          error <= MOST_ERROR_TODAY,
          "a simulation of the log at its own rate misses its P"
              + percent
              + " by "
              + Formats.percent(error));
    }
  }

  /**
   * Forecasts the kept calls of a log, given the figures and the objectives' results of all.
   *
   * @param withCurve whether to make the capacity's curve, which is most of the work
   */
  public static Result forecast(
      Stretches calls,
      Summary total,
      List<Compliance> objectives,
      List<Double> scales,
      boolean withCurve) {
    try {
      Forecaster forecaster = new Forecaster(calls, total);
      return new Result(
          scales.stream().map(scale -> forecaster.at(scale, 1)).toList(),
          forecaster.capacity(objectives, withCurve ? forecaster.curve() : List.of()));
    } catch (NoForecast e) {
      return new Result(
          scales.stream()
              .map(scale -> new Forecast(scale, null, null, false, e.getMessage()))
              .toList(),
          new Capacity(e.getMessage(), null, null, null, List.of(), null, List.of()));
    }
  }

  private Forecast at(double scale, double othersScale) {
    Projection then = new Projection(replica, scale, othersScale);
    String refusal = then.refusal();
    Forecast.Times duration = refusal == null ? times(then, Figure.DURATION) : null;
    return duration == null
        ? new Forecast(
            scale,
            null,
            null,
            then.isUnsustainable(),
            refusal == null ? "the log leaves it too uncertain" : refusal)
        : new Forecast(scale, duration, times(then, Figure.TTFT), then.isUnsustainable(), null);
  }

  private Forecast.@Nullable Times times(Projection then, Figure figure) {
    Estimate p50 = estimate(then, new Percentile(figure, 50, null)).orElse(null);
    Estimate p95 = estimate(then, new Percentile(figure, 95, null)).orElse(null);
    return p50 == null || p95 == null
        ? null
        : new Forecast.Times(
            p50.millis(), p50.low(), p50.high(), p95.millis(), p95.low(), p95.high());
  }

  private List<Forecast> curve() {
    List<Forecast> curve = new ArrayList<>();
    for (double scale : CURVE) {
      Forecast point = at(scale, 1);
      curve.add(point);
      if (scale >= 1 && point.unsustainable()) {
        break;
      }
    }
    return curve;
  }

  private Capacity capacity(List<Compliance> objectives, List<Forecast> curve) {
    int slots = replica.server.slots();
    return new Capacity(
        null,
        traffic.isWholeLog ? null : traffic.calls.get(0).target(),
        slots == Replica.UNLIMITED ? null : slots,
        observed(new Percentile(Figure.DURATION, 95, null)),
        curve,
        at(0.5, 0.5),
        objectives.stream().map(this::headroom).toList());
  }

  private Headroom headroom(Compliance result) {
    Objective objective = result.objective();
    Figure figure = objective.figure().filter(FIGURES::contains).orElse(null);
    // A failed call misses at any load, so more of the others must be within the limit.
    double percent =
        objective.percentile() / (1 - (double) result.failed() / (double) result.judged());
    double limit = Durations.toMillis(objective.limit());
    String reason;
    if (figure == null) {
      reason = "only duration, TTFT and TPOT are forecast";
    } else if (!traffic.isWholeLog) {
      reason = "not forecast in a log of several models or endpoints";
    } else if (result.status() == Compliance.Status.NO_DATA) {
      reason = "it has no calls";
    } else if (!(percent <= 100)) {
      reason = "failed calls alone miss it";
    } else {
      Percentile wanted = new Percentile(figure, percent, objective.scenario().orElse(null));
      return result.status() == Compliance.Status.MISSED
          ? capacityNeeded(objective.toString(), wanted, limit)
          : roomToGrow(objective.toString(), wanted, limit);
    }
    return new Headroom(objective.toString(), figure, limit, null, null, null, reason);
  }

  private Headroom capacityNeeded(String objective, Percentile wanted, double limit) {
    for (double times : CAPACITIES) {
      Projection then = new Projection(replica, 1 / times, 1 / times);
      if (lasting(then, wanted).filter(it -> it.high() < limit).isPresent()) {
        return new Headroom(objective, wanted.figure(), limit, null, null, times, null);
      }
    }
    String reason = "no capacity up to 8 times today's is shown to meet it";
    return new Headroom(objective, wanted.figure(), limit, null, null, null, reason);
  }

  private Headroom roomToGrow(String objective, Percentile wanted, double limit) {
    double holdsUpTo = 1;
    Double missedAt = null;
    boolean sure = true;
    for (double scale : GROWTH) {
      Projection projection = new Projection(replica, scale, 1);
      Estimate then = lasting(projection, wanted).orElse(null);
      if (projection.isUnsustainable() || (then != null && then.millis() >= limit)) {
        missedAt = scale;
        break;
      }
      sure = sure && then != null && then.high() < limit;
      holdsUpTo = sure ? scale : holdsUpTo;
    }
    return new Headroom(objective, wanted.figure(), limit, holdsUpTo, missedAt, null, null);
  }

  private Optional<Estimate> lasting(Projection then, Percentile wanted) {
    return then.refusal() != null || then.isUnsustainable()
        ? Optional.empty()
        : estimate(then, wanted);
  }

  private Optional<Estimate> estimate(Projection then, Percentile wanted) {
    return then.estimate(wanted, today, observed(wanted));
  }

  /** Returns the report's own figure where it has one, since only stretches may have been kept. */
  private double observed(Percentile wanted) {
    return total
        .of(wanted.figure())
        .percentile(wanted.percent())
        .filter(it -> traffic.isWholeLog && wanted.scenario() == null)
        .map(Durations::toMillis)
        .orElseGet(() -> traffic.percentile(wanted, i -> traffic.millis(wanted.figure(), i)));
  }
}
