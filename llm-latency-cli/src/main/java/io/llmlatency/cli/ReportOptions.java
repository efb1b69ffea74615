package io.llmlatency.cli;

import static java.util.Objects.requireNonNull;

import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.cli.analysis.Rules;
import io.llmlatency.cli.io.OutputFile;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.report.Comparison;
import io.llmlatency.cli.report.Period;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.floor.Floors;
import io.llmlatency.objective.Objective;
import io.llmlatency.objective.Objectives;
import io.llmlatency.text.Formats;
import io.llmlatency.timeout.Hop;
import io.llmlatency.timeout.TimeoutCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that all commands share: the rules' settings, and where the report goes. */
final class ReportOptions {
  @Option(
      names = "--slo",
      paramLabel = "OBJECTIVE",
      description =
          "An objective, such as 'ttft.p95<1.5s' or 'chat:duration.p99<20s'. A miss gives exit status 1. Repeatable.")
  private List<String> objectives = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "HOP",
      description =
          "A timeout on the calls' way: NAME=total:10s, NAME=idle:60s or a preset such as nginx. Repeatable.")
  private List<String> hops = new ArrayList<>();

  @Option(
      names = "--window",
      paramLabel = "TIME",
      description = "The window of trend alerts (default: 5min).")
  private String window = "5min";

  @Option(
      names = "--tolerance",
      paramLabel = "PERCENT",
      description = "How much worse a phase must be to raise an alert (default: 30).")
  private int tolerance = 30;

  @Option(
      names = "--alternative",
      paramLabel = "MODEL=TIME",
      description = "A model that you could switch to, and its time per token, such as small=4ms.")
  private @Nullable String alternative;

  @Option(names = "--floors", paramLabel = "FILE", description = "Start from saved floors.")
  private @Nullable Path floors;

  @Option(
      names = "--save-floors",
      paramLabel = "FILE",
      description = "Save the floors, for the library or a later run.")
  private @Nullable Path savedFloors;

  @Option(
      names = "--compare",
      paramLabel = "FILE",
      description = "The call log of an earlier run, to compare this one with. Repeatable.")
  private List<Path> earlier = new ArrayList<>();

  @Option(
      names = "--fail-if-slower",
      description =
          "Exit with 1 if a comparison finds TTFT, TPOT or duration slower, or more failures.")
  private boolean failsIfSlower;

  @Option(names = "--csv", paramLabel = "FILE", description = "Write a row for each call.")
  private @Nullable Path csv;

  @Option(
      names = "--json",
      paramLabel = "FILE",
      description = "Write the report as JSON. With -, print it in place of the text.")
  private @Nullable Path json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Write the report as one page, with charts.")
  private @Nullable Path html;

  /**
   * Checks every option and opens the outputs, so that a mistake shows before any call is paid for.
   *
   * @param inputs the command's own input files
   * @param log the command's own output
   */
  Reporter open(Terminal terminal, List<Path> inputs, @Nullable Path log, boolean skipsBadLines) {
    return open(terminal, inputs, log, skipsBadLines, Period.ALL);
  }

  /** The same, for a part of the inputs. */
  Reporter open(
      Terminal terminal,
      List<Path> inputs,
      @Nullable Path log,
      boolean skipsBadLines,
      Period period) {
    List<Path> read = Stream.concat(inputs.stream(), earlier.stream()).toList();
    OutputFile.requireDistinct(read, present(log, json, html, csv, savedFloors));
    OutputFile.requireDistinct(present(floors), present(log, json, html, csv));
    Reporter.Outputs outputs = new Reporter.Outputs(json, html, csv, savedFloors, failsIfSlower);
    Rules rules = rules();
    Floors known = loadFloors();
    Comparison.Run before =
        earlier.isEmpty()
            ? null
            : Reporter.earlierRun(earlier, rules, known, skipsBadLines, terminal);
    return new Reporter(terminal, rules, period, known, before, outputs);
  }

  /** Parses an option's value, and puts the option's name before any error message. */
  private static <T> T parse(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new UserError(option + ": " + e.getMessage());
    }
  }

  /** Parses a time from a millisecond to a week. */
  static Duration time(String option, String text) {
    Duration time = parse(option, text, Formats::parseTime);
    if (time.compareTo(Duration.ofMillis(1)) < 0 || time.compareTo(Duration.ofDays(7)) > 0) {
      throw new UserError(option + " must be from 1ms to a week, but is " + text);
    }
    return time;
  }

  private Rules rules() {
    Duration length = time("--window", window);
    TrendAlerts.Builder alerts =
        parse("--window", window, unused -> TrendAlerts.builder().window(length));
    Objectives.Builder compliance = Objectives.builder().wholeRun();
    TimeoutCheck.Builder timeouts = TimeoutCheck.builder().wholeRun().logWarnings(false);
    for (String text : objectives) {
      Objective objective = parse("--slo", text, Objective::parse);
      compliance.add(objective);
      timeouts.objective(objective);
    }
    hops.forEach(text -> timeouts.hop(parse("--timeout", text, Hop::parse)));
    alerts.tolerance(Ranges.check("--tolerance", tolerance, 1, 1_000) / 100.0).logWarnings(false);
    return new Rules(compliance, alerts, timeouts, diagnoser());
  }

  private Diagnoser.Builder diagnoser() {
    Diagnoser.Builder diagnoser = Diagnoser.builder().wholeRun();
    if (alternative == null) {
      return diagnoser;
    }
    int equals = alternative.lastIndexOf('=');
    if (equals < 0 || alternative.substring(0, equals).isBlank()) {
      throw new UserError(
          "--alternative must be a model and its time per token, such as small=4ms");
    }
    return diagnoser.alternative(
        alternative.substring(0, equals), time("--alternative", alternative.substring(equals + 1)));
  }

  private Floors loadFloors() {
    try {
      return floors == null ? new Floors(Map.of()) : Floors.load(floors);
    } catch (IOException e) {
      throw UserError.cannot("read", requireNonNull(floors), e);
    }
  }

  private static List<Path> present(@Nullable Path... files) {
    return Arrays.stream(files).filter(Objects::nonNull).toList();
  }
}
