package io.llmlatency.cli;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.Evidence;
import io.llmlatency.cli.io.LogFiles;
import io.llmlatency.cli.io.Logs;
import io.llmlatency.cli.io.Rewrite;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** Replays call logs. */
@Command(name = "report", description = "Reads call logs, and shows where the time went.")
final class ReportCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Call logs, of one process or many. They may be gzipped; - is standard input.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--log",
      paramLabel = "FILE",
      description = "Write the calls again, with their derived fields.")
  private @Nullable Path log;

  @Option(names = "--skip-bad-lines", description = "Name each bad line, and go on without it.")
  private boolean skipsBadLines;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      split = ",",
      description =
          "Forecast the same calls at these multiples of their rate. Twice the replicas see 0.5.")
  private List<Double> scales = new ArrayList<>();

  @Mixin private PeriodOptions periodOptions = new PeriodOptions();

  @Mixin private ReportOptions options = new ReportOptions();

  @Spec private @Nullable CommandSpec spec;

  ReportCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    options.check(files, log);
    List<Double> forecast = LoadOptions.ascending("--scale", scales).toList();
    if (log != null && isFollowedByAnInput("--log") && !haveSameFirstCall(log, files.get(0))) {
      LogFiles.requireNotALog(log);
    }
    Logs logs = new Logs(files, skipsBadLines, terminal::tell, terminal.status()::show);
    Reporter reporter =
        new Reporter(terminal, options, periodOptions.period(logs, terminal), skipsBadLines);
    reporter.analysis.forecastAt(forecast);
    try (LlmLatency latency = reporter.analysis.library().build();
        Rewrite rewrite = log == null ? null : new Rewrite(log)) {
      logs.replay(
          latency,
          entry -> {
            reporter.add(entry.call());
            if (rewrite != null) {
              rewrite.add(entry);
            }
          });
      if (rewrite != null) {
        rewrite.commit();
      }
      return reporter.finish(latency.floors());
    }
  }

  /**
   * Whether an input follows the option. If so, the user may have forgotten the option's value, as
   * in {@code --log pod-*.jsonl}.
   */
  private boolean isFollowedByAnInput(String option) {
    ParseResult parsed = requireNonNull(spec).commandLine().getParseResult();
    List<ArgSpec> given = parsed.matchedArgs();
    int next = given.indexOf(parsed.matchedOption(option)) + 1;
    return next < given.size() && given.get(next).isPositional();
  }

  /** Whether an output is only what an earlier run of the same command wrote. */
  private static boolean haveSameFirstCall(Path output, Path input) {
    return LogFiles.firstCall(output)
        .map(Evidence::request)
        .equals(LogFiles.firstCall(input).map(Evidence::request));
  }
}
