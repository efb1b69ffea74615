package io.llmlatency.cli;

import static java.util.Objects.requireNonNullElse;

import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.workload.Limits;
import io.llmlatency.cli.workload.Load;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The loads of a probe, and how long each lasts. */
final class LoadOptions {
  private static final int MAX_CONCURRENCY = 10_000;
  private static final double MIN_RATE = 0.001;
  private static final double MAX_RATE = 100_000;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      split = ",",
      description =
          "Keep N calls running (default: 1). A list is a sweep. With --rate or --like, the most that may run at once (default: 1000).")
  private List<Integer> concurrency = new ArrayList<>();

  @Option(
      names = "--rate",
      paramLabel = "PER_SECOND",
      split = ",",
      description =
          "Start calls at random times at this rate, and time each from when it fell due. A list is a sweep.")
  private List<Double> rates = new ArrayList<>();

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      split = ",",
      description = "Multiply the rate of the log that --like imitates. A list is a sweep.")
  private List<Double> scales = new ArrayList<>();

  @Option(
      names = "--calls",
      paramLabel = "N",
      description = "The most calls in each step (default: 20, or all of a file or a log).")
  private @Nullable Integer calls;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description =
          "Start calls for this long in each step, such as 60s. With --scale, in the slowest step; the others send the same calls.")
  private @Nullable Duration duration;

  /** Returns each load once, the lightest first, so that no step inherits another's backlog. */
  List<Load> loads() {
    if (!rates.isEmpty()) {
      return ascending("--rate", rates).map(Load::open).toList();
    }
    Stream<Integer> levels = concurrency.isEmpty() ? Stream.of(1) : concurrency.stream();
    return levels.distinct().sorted().map(level -> Load.closed(checked(level))).toList();
  }

  /** Returns the factors for a log's rate, the lowest first. */
  List<Double> scales() {
    return scales.isEmpty() ? List.of(1.0) : ascending("--scale", scales).toList();
  }

  /** Returns the limits of each step. A log's arrivals are an open loop, as a rate's are. */
  Limits limits(int defaultCalls, boolean imitatesLog) {
    if (concurrency.size() > 1 && (imitatesLog || !rates.isEmpty())) {
      throw new UserError("with --rate or --like, --concurrency is a limit and takes one number");
    }
    int most = requireNonNullElse(calls, duration == null ? defaultCalls : Limits.MAX_CALLS);
    int inFlight = concurrency.isEmpty() ? Limits.DEFAULT_IN_FLIGHT : checked(concurrency.get(0));
    return new Limits(Ranges.check("--calls", most, 1, Limits.MAX_CALLS), duration, inFlight);
  }

  private static int checked(int concurrency) {
    return Ranges.check("--concurrency", concurrency, 1, MAX_CONCURRENCY);
  }

  static Stream<Double> ascending(String option, List<Double> rates) {
    for (double rate : rates) {
      if (!(rate >= MIN_RATE && rate <= MAX_RATE)) {
        throw new UserError(option + " must be from 0.001 to 100,000, but is " + rate);
      }
    }
    return rates.stream().distinct().sorted();
  }
}
