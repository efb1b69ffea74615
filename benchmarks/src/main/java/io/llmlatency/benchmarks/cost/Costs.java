package io.llmlatency.benchmarks.cost;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the benchmarks, prints each figure beside its limit, and exits with 1 if one is missed. */
public final class Costs {
  private Costs() {}

  public static void main(String[] args) throws RunnerException {
    List<String> rest = new ArrayList<>(List.of(args));
    boolean quick = rest.remove("--quick");
    if (rest.size() > 1 || rest.stream().anyMatch(name -> name.startsWith("-"))) {
      System.err.println("Usage: benchmarks/run [--quick] [Chunk|Sdk|Ending|Prompt|Scaling]");
      System.exit(2);
    }
    Options options =
        new OptionsBuilder()
            .include(rest.isEmpty() ? "Benchmark" : Pattern.quote(rest.get(0)))
            .addProfiler(Tally.class)
            .forks(quick ? 1 : 3)
            .jvmArgs("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch")
            .warmupTime(TimeValue.seconds(1))
            .measurementIterations(quick ? 7 : 15)
            .measurementTime(TimeValue.seconds(1))
            .shouldFailOnError(true)
            .build();
    Runner runner =
        new Runner(
            options, OutputFormatFactory.createFormatInstance(System.err, VerboseMode.NORMAL));

    List<Limit> limits = runner.run().stream().flatMap(run -> Limits.of(run).stream()).toList();

    limits.forEach(System.out::println);
    System.exit(limits.stream().allMatch(Limit::holds) ? 0 : 1);
  }
}
