package io.llmlatency.cli.forecast;

import io.llmlatency.call.Figure;
import io.llmlatency.cli.forecast.Simulation.Server;
import io.llmlatency.internal.floor.StepModel;
import io.llmlatency.internal.floor.StepModel.Row;
import io.llmlatency.internal.statistics.Statistics;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The simulated server that best replays some traffic at its own rate. */
final class Replica {
  static final int UNLIMITED = Integer.MAX_VALUE;

  /** The fit plays down slow outliers, but they fill a queue too. So it may be off by this much. */
  private static final double MOST_SLOWNESS = 1.15;

  /** How much better a limit must explain the calls that met it. */
  private static final double MOST_ERROR_WITH_A_LIMIT = 0.6;

  /** With fewer calls that met it, a limit is only suspected. */
  private static final int FEWEST_QUEUED = 10;

  private static final double MOST_UNEXPLAINED = 0.35;
  private static final double HARMLESS_NOISE = 0.04;
  private static final double MOST_ERROR = 0.2;

  /** The share of its time that a call which found a slot may wait beyond the simulation. */
  private static final double MOST_DELAY = 0.1;

  final Traffic traffic;
  final Server server;
  final Simulation today;

  /** Other servers that the log does not rule out. */
  final List<Server> rivals = new ArrayList<>();

  /** The part of every wait that no step explains: tokenizing, or a network that was not timed. */
  private final double overhead;

  /** The mean error of the calls' durations, as a logarithm. */
  private final double error;

  private Replica(Traffic traffic, StepModel model, int slots) {
    this.traffic = traffic;
    Server fitted = new Server(model, slots, 1);
    Simulation rough = new Simulation(traffic, fitted, 1, 1);
    double unexplained =
        Statistics.median(
            traffic.judged.stream()
                .filter(i -> traffic.calls.get(i).showsDecode() && traffic.ahead[i] < slots)
                .toList(),
            i -> traffic.calls.get(i).sample().untilOutput() - rough.first[i]);
    this.overhead = Double.isNaN(unexplained) ? 0 : unexplained;
    Simulation run = rough;
    for (double change = Math.sqrt(MOST_SLOWNESS); change > 1.002; change = Math.sqrt(change)) {
      Simulation tried = run;
      fitted = fitted.slowerBy(traffic.mean(i -> error(tried, i)) > 0 ? 1 / change : change);
      run = new Simulation(traffic, fitted, 1, 1);
    }
    this.server = fitted;
    this.today = run;
    this.error = traffic.mean(i -> Math.abs(error(today, i)));
  }

  static Replica of(Traffic traffic) throws NoForecast {
    Replica unlimited = with(traffic, UNLIMITED);
    if (unlimited == null) {
      throw new NoForecast("too few answers are long enough to show a pace");
    }
    Replica best = unlimited;
    for (int slots : traffic.isShared ? new int[0] : possibleSlots(traffic)) {
      List<Integer> queued = traffic.findingFull(slots);
      Replica limited = queued.size() < 2 ? null : with(traffic, slots);
      if (limited == null
          || limited.waitError(queued) >= MOST_ERROR_WITH_A_LIMIT * unlimited.waitError(queued)) {
        continue;
      }
      if (queued.size() < FEWEST_QUEUED) {
        unlimited.rivals.add(new Server(unlimited.server.model(), slots, 1));
      } else if (limited.error < best.error) {
        best = limited;
      }
    }
    best.check();
    return best;
  }

  /**
   * A call that overtakes others proves a slot for each, except among calls that were sent
   * together. Whole calls seldom prove the last slots, but only the true limit steadies their pace.
   */
  private static int[] possibleSlots(Traffic traffic) {
    int most = 1 + (int) Statistics.quantile(traffic.judged, 0.999, i -> traffic.overtaken[i]);
    int often = 1 + (int) Statistics.quantile(traffic.judged, 0.9, i -> traffic.overtaken[i]);
    int steadiest = most;
    double leastNoise = Double.POSITIVE_INFINITY;
    for (int slots = most;
        !traffic.streamed && traffic.findingFull(slots).size() >= 2;
        slots += 1 + slots / 16) {
      double noise = new StepModel(new Paces(traffic, slots).rows()).noise();
      steadiest = noise < leastNoise ? slots : steadiest;
      leastNoise = Math.min(noise, leastNoise);
    }
    return IntStream.of(often, Math.max(1, most - 1), most, most + 1, steadiest)
        .distinct()
        .toArray();
  }

  private static @Nullable Replica with(Traffic traffic, int slots) {
    Paces paces = new Paces(traffic, slots);
    List<Row> rows = paces.rows();
    if (rows.size() < StepModel.FEWEST_CALLS) {
      return null;
    }
    if (traffic.isShared) { // Other tenants count as a share of each step, which needs a line.
      return new Replica(traffic, new StepModel(rows), slots);
    }
    StepModel model = new StepModel(paces.rows(new StepModel(rows)));
    List<Replica> both =
        Stream.of(model, model.bent())
            .parallel()
            .map(it -> new Replica(traffic, it, slots))
            .toList();
    Replica straight = both.get(0);
    Replica bent = both.get(1);
    Replica best = bent.error < straight.error ? bent : straight;
    best.rivals.add(best == bent ? straight.server : bent.server);
    return best;
  }

  /** Returns a figure of one call in a run, or NaN if it does not have it. */
  double millis(Figure figure, Simulation run, int place) {
    double added = Math.max(overhead, -run.first[place] / 2);
    return traffic.millis(figure, place, run.first[place] + added, run.last[place] + added);
  }

  /** Whether calls wait in a way that the simulation lacks, such as behind other tenants. */
  boolean missesAQueue() {
    List<Integer> unqueued =
        traffic.judged.stream().filter(i -> traffic.ahead[i] < server.slots()).toList();
    double delay = Statistics.quantile(unqueued, 0.95, i -> lateness(i) / traffic.duration[i]);
    return delay > MOST_DELAY + (traffic.streamed ? 0 : 2 * server.model().noise());
  }

  private void check() throws NoForecast {
    StepModel model = server.model();
    List<Row> rows = model.rows();
    if (server.slots() > 1) { // A single slot has one pace at any load.
      // Slots that are nearly always taken show their load in the few calls that found some free.
      long roomy = rows.stream().filter(row -> row.calls() < 0.9 * server.slots()).count();
      NoForecast.unless(
          StepModel.loadVaries(rows)
              || (traffic.streamed && server.slots() != UNLIMITED && roomy >= 3),
          "the load hardly varied, so nothing shows what more or less of it does");
      NoForecast.unless(
          model.noise() <= HARMLESS_NOISE || model.unexplained() <= MOST_UNEXPLAINED,
          "the logged calls do not explain the server's pace. Either several replicas share the endpoint, or "
              + Traffic.UNSEEN);
    }
    NoForecast.unless(
        error <= MOST_ERROR,
        "a simulation of the log at its own rate does not match its calls"
            + (traffic.isShared
                ? ", as when they queue behind other tenants, whose demand only their logs show"
                : ""));
  }

  private double error(Simulation run, int place) {
    return Math.log((1 + millis(Figure.DURATION, run, place)) / (1 + traffic.duration[place]));
  }

  /** The same for some calls' time until their first output, where a queue shows best. */
  private double waitError(List<Integer> places) {
    return Statistics.of(
            places,
            i -> Math.abs(Math.log1p(-lateness(i) / traffic.calls.get(i).sample().untilOutput())))
        .mean();
  }

  /** How much later than simulated a call's first output came. */
  private double lateness(int place) {
    Figure wait = traffic.calls.get(place).showsDecode() ? Figure.TTFT : Figure.DURATION;
    return traffic.millis(wait, place) - millis(wait, today, place);
  }
}
