package io.llmlatency.cli;

import static java.util.Objects.requireNonNull;

import io.llmlatency.cli.report.Period;
import io.llmlatency.cli.workload.Cost;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.cli.workload.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** Calls one or more targets under a chosen load. */
@Command(
    name = "probe",
    description = "Calls an endpoint and shows where the time goes, or compares several.",
    footer = {
      "",
      "Examples:",
      "  llm-latency probe --url http://localhost:8080 --model my-model",
      "  llm-latency probe --url http://localhost:8080 --model my-model \\",
      "      --prompt-tokens 200,2000 --rate 1,2,4,8 --slo 'ttft.p95<1s' --html report.html",
      "  llm-latency probe --like calls.jsonl --url http://localhost:8080 --model big \\",
      "      --vs --url http://localhost:8081 --model small"
    })
final class ProbeCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private TargetOptions targetOptions = new TargetOptions();
  @Mixin private WorkloadOptions workload = new WorkloadOptions();

  @Option(
      names = "--call-timeout",
      paramLabel = "TIME",
      description = "Give up on a call after this long (default: 5min).")
  private Duration callTimeout = Duration.ofMinutes(5);

  @Option(names = "--log", paramLabel = "FILE", description = "Add each call to this call log.")
  private @Nullable Path log;

  @Mixin private ReportOptions options = new ReportOptions();
  @Spec private @Nullable CommandSpec spec;

  ProbeCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    ParseResult given = requireNonNull(spec).commandLine().getParseResult();
    List<Target> targets = targetOptions.targets(given, terminal.environment());
    options.check(workload.inputs(), log);
    if (targets.size() == 1) {
      options.requireEarlierRunForGate();
    }
    Reporter reporter = new Reporter(terminal, options, Period.ALL, /* skipsBadLines= */ false);
    Plan plan = workload.plan(targets, given, terminal);
    reporter.analysis.onWarmUp(workload::warmedUp);
    terminal.err().println("Sending " + new Cost(plan).text() + " (seed " + workload.seed() + ")");
    if (targets.stream().anyMatch(Target::sharesServer)) {
      terminal
          .err()
          .println(
              "Targets on one server start each prompt with their letter, so they share no cache.");
    }
    PlannedSizes sizes = new PlannedSizes(plan);
    return new Run(terminal, reporter, callTimeout, log, targetOptions.serverMetrics(given))
        .execute(
            plan,
            sizes,
            learned -> {
              if (given.hasMatchedOption("--like")) {
                sizes.mismatches().forEach(terminal::tell);
              }
            });
  }
}
