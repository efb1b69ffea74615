package io.llmlatency.cli;

import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.StepLength;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
      description = "Start calls for this long in each step, such as 60s.")
  private @Nullable String duration;

  /** Returns each load once, the lightest first, so that no step inherits another's backlog. */
  List<Load> loads() {
    if (!rates.isEmpty()) {
      return ascending("--rate", rates).<Load>map(rate -> new Load.Open(rate, limit())).toList();
    }
    Stream<Integer> levels = concurrency.isEmpty() ? Stream.of(1) : concurrency.stream();
    return levels.distinct().sorted().<Load>map(level -> new Load.Closed(checked(level))).toList();
  }

  /** Returns the factors for a log's rate, the lowest first. */
  List<Double> scales() {
    return scales.isEmpty() ? List.of(1.0) : ascending("--scale", scales).toList();
  }

  /** The most calls that an open loop runs at once. */
  int limit() {
    if (concurrency.size() > 1) {
      throw new UserError("with --rate or --like, --concurrency is a limit and takes one number");
    }
    return concurrency.isEmpty() ? Load.Open.DEFAULT_CONCURRENCY : checked(concurrency.get(0));
  }

  StepLength length(int defaultCalls) {
    int most =
        Objects.requireNonNullElse(calls, duration == null ? defaultCalls : StepLength.MAX_CALLS);
    return new StepLength(
        Ranges.check("--calls", most, 1, StepLength.MAX_CALLS),
        duration == null ? null : ReportOptions.time("--duration", duration));
  }

  private static int checked(int concurrency) {
    return Ranges.check("--concurrency", concurrency, 1, MAX_CONCURRENCY);
  }

  private static Stream<Double> ascending(String option, List<Double> rates) {
    for (double rate : rates) {
      if (!(rate >= MIN_RATE && rate <= MAX_RATE)) {
        throw new UserError(option + " must be from 0.001 to 100,000, but is " + rate);
      }
    }
    return rates.stream().distinct().sorted();
  }
}
