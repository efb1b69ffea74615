package io.llmlatency.internal.floor;

import io.llmlatency.call.ServerLoad;
import io.llmlatency.floor.Floor;
import io.llmlatency.internal.statistics.Statistics;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A sign that calls met load. Each must be beyond chance, and stand for a tenth of their time or
 * more. All but {@link #SLOWER_THAN_FLOOR} need no floor.
 */
public enum Sign {
  /** The server's metrics show a queue, or a crowd. */
  BUSY_SERVER,
  /**
   * The server reports a queue, or leaves a part of the wait unexplained that is no fixed detour.
   */
  REPORTED_QUEUE,
  /** Calls take longer, or wait for a slot, when more are in flight. */
  CALLS_IN_FLIGHT,
  /** Regular streams stall, while the server reads other calls' prompts. */
  STALLS,
  /** Neighbouring calls are slow together. Noise would be independent from call to call. */
  SHARED_DELAYS,
  /** Many calls are far slower than the server has been. */
  SLOWER_THAN_FLOOR,
  /** The wait varies widely, whatever the prompt's size. A distant or noisy host does that too. */
  UNSTEADY_WAIT,
  /** The server's metrics show several calls at once, which may or may not slow each other. */
  SHARED_SERVER;

  private static final double LEAST_SHARE = 0.1;
  private static final double SIGNIFICANT_Z = 3.5;
  private static final double LEAST_CORRELATION = 0.5;
  private static final double SEVERAL = 4;
  private static final double CROWD = 16;

  /** A remainder may be this much network or gateway, if it is about the same for every call. */
  public static final double LONGEST_DETOUR_MILLIS = 1_000;

  /** Prefill on an idle server is steady to a few percent. */
  static final double UNSTEADY = 0.15;

  /** Any client's threads and sockets add about this much to a wait. */
  static final double JITTER_MILLIS = 20;

  /** Whether this sign is enough to call time load, and to advise capacity. */
  public boolean showsLoad() {
    return this != UNSTEADY_WAIT && this != SHARED_SERVER;
  }

  /** Whether the calls' scatter is load that is not known call by call. */
  boolean spreadsTimes() {
    return this == BUSY_SERVER || this == STALLS || this == SHARED_DELAYS;
  }

  /** Returns the signs in some calls that need no floor. */
  static Set<Sign> in(List<Example> calls, boolean hosted) {
    Design design = new Design(calls, 0);
    Floor usual = design.floor(Mixture.quantileRegression(design, 0.5)).build();
    ToDoubleFunction<Example> delay =
        call -> Math.max(-1, Math.min(Math.log(call.total() / call.size().totalOn(usual)), 1));
    Set<Sign> signs = EnumSet.noneOf(Sign.class);
    if (Statistics.share(calls, Sign::metABusyServer) >= 0.5) {
      signs.add(BUSY_SERVER);
    } else if (Statistics.median(calls, Sign::callsPerReplica) >= SEVERAL) {
      signs.add(SHARED_SERVER);
    }
    if (matters(calls, call -> call.call().clues().queue()) || remaindersAreQueue(calls)) {
      signs.add(REPORTED_QUEUE);
    }
    if (matters(calls, Example::slotWait) || risesWithCallsInFlight(calls, delay)) {
      signs.add(CALLS_IN_FLIGHT);
    }
    if (hosted) {
      return signs; // What the other signs find there is part of its usual pace.
    }
    if (matters(calls, call -> call.call().clues().stalls())) {
      signs.add(STALLS);
    }
    if (areShared(calls, delay)) {
      signs.add(SHARED_DELAYS);
    }
    if (waitIsUnsteady(calls, usual)) {
      signs.add(UNSTEADY_WAIT);
    }
    return signs;
  }

  /** In a call that decodes unseen, all the scatter is set against the fixed part of its time. */
  private static boolean waitIsUnsteady(List<Example> calls, Floor usual) {
    ToDoubleFunction<Example> wait =
        call -> call.size().unseen() == 0 ? call.size().prefillOn(usual) : usual.overheadMillis();
    double scatter =
        Statistics.scatter(
            calls,
            call ->
                (call.untilOutput() - call.size().firstOutputOn(usual))
                    / (wait.applyAsDouble(call) + JITTER_MILLIS));
    return scatter > UNSTEADY
        && matters(calls, call -> Math.min(2 * scatter, 0.5) * wait.applyAsDouble(call));
  }

  /** The relative scatter of waits around a floor, beyond the few milliseconds of any client. */
  static double waitScatter(List<Example> calls, Floor floor) {
    return Statistics.scatter(
        calls,
        c ->
            Math.log(
                (c.untilOutput() + JITTER_MILLIS)
                    / (c.size().firstOutputOn(floor) + JITTER_MILLIS)));
  }

  private static boolean metABusyServer(Example call) {
    ServerLoad load = call.call().clues().server();
    double longQueue = Math.max(0.5, LEAST_SHARE * call.call().callsAtServer());
    return callsPerReplica(call) >= CROWD
        || (load != null && load.waiting().orElse(0.0) >= longQueue);
  }

  private static double callsPerReplica(Example call) {
    ServerLoad load = call.call().clues().server();
    return load == null ? Double.NaN : call.call().callsAtServer() / load.replicas();
  }

  /** Whether a time is a tenth of the calls' time or more. */
  static boolean matters(List<Example> calls, ToDoubleFunction<Example> time) {
    double all = Statistics.of(calls, call -> call.call().total()).mean();
    return Statistics.of(calls, time).mean() >= LEAST_SHARE * all;
  }

  /** The network adds about the same to each call that it delays, whereas a queue varies. */
  private static boolean remaindersAreQueue(List<Example> calls) {
    ToDoubleFunction<Example> remainder = call -> call.call().clues().remainder();
    double mean = Statistics.of(calls, remainder).mean();
    List<Example> delayed =
        calls.stream()
            .filter(call -> remainder.applyAsDouble(call) > Math.max(JITTER_MILLIS, mean / 4))
            .toList();
    double median = Statistics.median(delayed, remainder);
    double scatter =
        Statistics.scatter(delayed, call -> remainder.applyAsDouble(call) / median - 1);
    return matters(calls, remainder)
        && delayed.size() >= Judge.FEWEST_CALLS
        && (median > LONGEST_DETOUR_MILLIS || scatter > UNSTEADY);
  }

  private static boolean risesWithCallsInFlight(
      List<Example> calls, ToDoubleFunction<Example> delay) {
    double few = QuietCalls.fewInFlight(calls);
    Statistics quiet =
        Statistics.of(calls, c -> c.inFlight() <= few ? delay.applyAsDouble(c) : Double.NaN);
    Statistics busy =
        Statistics.of(calls, c -> c.inFlight() > few ? delay.applyAsDouble(c) : Double.NaN);
    double variance = Statistics.of(calls, delay).variance();
    double error = Math.sqrt(variance / quiet.count() + variance / busy.count());
    return busy.mean() - quiet.mean() >= Math.max(LEAST_SHARE, SIGNIFICANT_Z * error);
  }

  /** By the correlation of each call's delay with that of the call that started before it. */
  private static boolean areShared(List<Example> calls, ToDoubleFunction<Example> delay) {
    double[] delays =
        calls.stream()
            .sorted(Comparator.comparingDouble(call -> call.call().when().start()))
            .mapToDouble(delay)
            .toArray();
    Statistics all = Statistics.of(calls, delay);
    double covariance =
        IntStream.range(1, delays.length)
                .mapToDouble(i -> (delays[i] - all.mean()) * (delays[i - 1] - all.mean()))
                .sum()
            / (delays.length - 1);
    double least = Math.max(LEAST_CORRELATION, SIGNIFICANT_Z / Math.sqrt(delays.length));
    return covariance >= LEAST_SHARE * LEAST_SHARE && covariance >= least * all.variance();
  }
}
