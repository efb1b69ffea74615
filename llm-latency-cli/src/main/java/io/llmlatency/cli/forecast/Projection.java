package io.llmlatency.cli.forecast;

import io.llmlatency.call.Figure;
import io.llmlatency.cli.forecast.Simulation.Server;
import io.llmlatency.internal.floor.StepModel;
import io.llmlatency.internal.statistics.Statistics;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The percentiles of some traffic at one rate.
 *
 * <p><b>Method.</b> A simulation gives the figure, less the error that it makes at the log's own
 * rate. The interval adds up that error, two standard errors of a jackknife over the fit, the
 * effect of other servers that fit, and an allowance for steps that are not as modelled.
 *
 * <p><b>Limits.</b> No interval covers a limit that the log never reached.
 */
final class Projection {
  /** A server's speed differs by about this much from one run to the next. */
  private static final double DRIFT = 1.02;

  /** What any figure may be off by, and the share of a change in pace that may be wrong. */
  private static final double ALLOWANCE = 0.04;

  private static final double ALLOWANCE_FOR_PACE = 0.33;

  /** The most uncertainty before those allowances, as a logarithm. */
  private static final double MOST_DOUBT = 0.3;

  /** Beyond this, the tail depends on peaks that a sample of a long log may have missed. */
  private static final double MOST_UTILIZATION_AT_PEAK = 0.9;

  private final double scale;
  final Simulation run;
  private final Replica replica;
  private final List<Simulation> jackknife;
  private final List<Simulation> rivals = new ArrayList<>();

  /** An estimate and its interval, in milliseconds. */
  record Estimate(double millis, double low, double high) {}

  /** A percentile of a figure, in one scenario or in all. */
  record Percentile(Figure figure, double percent, @Nullable String scenario) {}

  /** Simulates these multiples of the log's rate and of other tenants' rate. */
  Projection(Replica replica, double scale, double othersScale) {
    this.replica = replica;
    this.scale = scale;
    Traffic traffic = replica.traffic;
    Server server = replica.server;
    run = new Simulation(traffic, server, scale, othersScale);
    jackknife =
        server.model().jackknife().parallelStream()
            .map(model -> new Server(model, server.slots(), server.slowness()))
            .map(it -> new Simulation(traffic, it, scale, othersScale))
            .toList();
    rivals.add(new Simulation(traffic, server.slowerBy(DRIFT), scale, othersScale));
    replica.rivals.forEach(it -> rivals.add(new Simulation(traffic, it, scale, othersScale)));
  }

  /** Whether the queue would grow without end, by every fit. */
  boolean isUnsustainable() {
    return jackknife.stream().allMatch(it -> it.utilization(replica.traffic.millisPerCall()) >= 1);
  }

  /** Returns why the simulation cannot be trusted at this rate, or null if it can. */
  @Nullable String refusal() {
    // The calls at once may be four times the log's up to twice the rate, and double beyond it.
    if (run.crowd(0.95) > (scale <= 2 ? 4 : 2) * replica.today.crowd(0.95)
        || replica.server.model().isTooFast(run.pace())) {
      return "that is far beyond the load that the log shows";
    } else if (scale > 1 && replica.missesAQueue()) {
      return "calls wait for something that the log does not show, and more of them may wait far longer";
    }
    return run.utilization(replica.traffic.millisPerCallAtUnseenPeak) > MOST_UTILIZATION_AT_PEAK
        ? "the peaks of this long log would fill the server. Forecast one with --since and --until"
        : null;
  }

  /** Returns nothing if the simulation misses the observed figure, or the interval is too wide. */
  Optional<Estimate> estimate(Percentile wanted, Projection today, double observed) {
    double simulated = millis(wanted, today.run);
    double then = millis(wanted, run);
    Statistics byFit =
        Statistics.of(
            IntStream.range(0, jackknife.size()).boxed().toList(),
            i ->
                Math.log(
                    corrected(
                        millis(wanted, jackknife.get(i)),
                        millis(wanted, today.jackknife.get(i)),
                        observed)));
    double doubt = Math.hypot(Math.log(simulated / observed), 2 * StepModel.error(byFit));
    for (Simulation rival : rivals) {
      doubt = Math.hypot(doubt, Math.log(millis(wanted, rival) / then));
    }
    // A wait is only a few steps, so it depends more on how the server schedules them.
    double latitude = wanted.figure == Figure.TTFT ? 2 : 1;
    double allowance =
        ALLOWANCE + ALLOWANCE_FOR_PACE * Math.abs(Math.log(run.pace() / today.run.pace()));
    double reach = Math.exp(Math.hypot(doubt, latitude * allowance));
    double millis = corrected(then, simulated, observed);
    return doubt <= latitude * MOST_DOUBT
        ? Optional.of(new Estimate(millis, millis / reach, millis * reach))
        : Optional.empty();
  }

  /**
   * Today's error fades as the figure moves, since it is then mostly a queue that comes or goes.
   */
  private static double corrected(double then, double today, double observed) {
    return then * Math.pow(observed / today, Math.min(then / today, today / then));
  }

  double millis(Percentile wanted, Simulation in) {
    return replica.traffic.percentile(wanted, i -> replica.millis(wanted.figure, in, i));
  }
}
