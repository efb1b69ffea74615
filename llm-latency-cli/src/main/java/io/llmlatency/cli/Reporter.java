package io.llmlatency.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.cli.analysis.Analysis;
import io.llmlatency.cli.analysis.Rules;
import io.llmlatency.cli.io.CallCsv;
import io.llmlatency.cli.io.LogFiles;
import io.llmlatency.cli.io.OutputFile;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.render.HtmlReport;
import io.llmlatency.cli.render.JsonReport;
import io.llmlatency.cli.render.TextReport;
import io.llmlatency.cli.replay.Logs;
import io.llmlatency.cli.report.Comparison;
import io.llmlatency.cli.report.Period;
import io.llmlatency.cli.report.Report;
import io.llmlatency.floor.Floors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers one command's calls, and then prints and writes its report. */
final class Reporter {
  private static final Path STANDARD_OUTPUT = LogFiles.STANDARD_STREAM;

  private final Terminal terminal;
  private final Rules rules;
  private final Period period;
  private final Floors floors;
  private final Comparison.@Nullable Run earlier;
  private final Outputs outputs;
  private final Analysis analysis;
  private final @Nullable CallCsv csv;

  /** What the report gives. Each file is known to be writable, and to be no call log. */
  record Outputs(
      @Nullable Path json,
      @Nullable Path html,
      @Nullable Path csv,
      @Nullable Path floors,
      boolean failsIfSlower) {
    Outputs {
      if (STANDARD_OUTPUT.equals(html)
          || STANDARD_OUTPUT.equals(csv)
          || STANDARD_OUTPUT.equals(floors)) {
        throw new UserError("only --json can write to standard output; name a file");
      }
      Stream.of(json, html, csv, floors)
          .filter(file -> file != null && !file.equals(STANDARD_OUTPUT))
          .forEach(
              file -> {
                OutputFile.requireWritable(file);
                LogFiles.requireNotALog(file);
              });
    }
  }

  Reporter(
      Terminal terminal,
      Rules rules,
      Period period,
      Floors floors,
      Comparison.@Nullable Run earlier,
      Outputs outputs) {
    this.terminal = terminal;
    this.rules = rules;
    this.period = period;
    this.floors = floors;
    this.earlier = earlier;
    this.outputs = outputs;
    this.analysis = new Analysis(rules, period, earlier != null);
    this.csv = outputs.csv() == null ? null : new CallCsv(outputs.csv());
  }

  /** Reads the logs of an earlier run. */
  static Comparison.Run earlierRun(
      List<Path> logs, Rules rules, Floors floors, boolean skipsBadLines, Terminal terminal) {
    Analysis analysis = new Analysis(rules, Period.ALL, /* comparedWithAnotherRun= */ true);
    try (LlmLatency latency = analysis.library().floors(floors).build()) {
      Logs.replay(
          logs, latency, skipsBadLines, terminal::tell, entry -> analysis.add(entry.call()));
      return analysis.asRun();
    }
  }

  /** Returns a builder for the instance whose calls are reported. */
  LlmLatency.Builder library() {
    return analysis.library().listener(this::add).floors(floors);
  }

  /** Returns the instance that replays logs, whose calls the caller passes to {@link #add}. */
  LlmLatency replayer() {
    return analysis.library().floors(floors).build();
  }

  void add(CallRecord call) {
    analysis.add(call);
    if (csv != null && period.holds(call)) {
      csv.onCall(call);
    }
  }

  Analysis analysis() {
    return analysis;
  }

  /** Returns a builder for the JVM's warm-up, whose calls are analysed and then dropped. */
  LlmLatency.Builder throwawayLibrary() {
    Analysis dropped = new Analysis(rules, period, earlier != null);
    return dropped.library().listener(dropped::add);
  }

  /** Prints the report, writes the files, and returns the exit status. */
  int finish(LlmLatency latency) {
    Report report = analysis.report(latency.floors(), earlier);
    if (report.period() != null && report.total().summary().calls() == 0) {
      throw new UserError("no call in the logs started " + period);
    }
    if (!STANDARD_OUTPUT.equals(outputs.json())) {
      print(TextReport.of(report, terminal.coloured()));
    }
    write(report);
    if (outputs.floors() != null) {
      save(latency.floors(), outputs.floors());
    }
    return (failsGate(report.comparison()) || report.failed()) ? Terminal.FAILED : 0;
  }

  /** Refuses {@code --fail-if-slower} on a run with one target, unless there is an earlier run. */
  void requireEarlierRunForGate() {
    if (outputs.failsIfSlower() && earlier == null) {
      throw new UserError(
          "--fail-if-slower has nothing to compare: add --compare, or probe with --vs");
    }
  }

  private boolean failsGate(@Nullable Comparison comparison) {
    if (comparison == null) {
      requireEarlierRunForGate();
      return false;
    }
    return outputs.failsIfSlower() && comparison.regressed();
  }

  /**
   * Writes the report's files alone. A run that measured nothing leaves earlier ones as they are.
   */
  void writeFiles(LlmLatency latency) {
    Report report = analysis.report(latency.floors(), earlier);
    if (report.total().summary().calls() > 0) {
      write(report);
    }
  }

  private void print(String text) {
    terminal.out().print(text);
    terminal.out().flush();
  }

  private void save(Floors learned, Path file) {
    if (learned.byKey().isEmpty()) {
      terminal.tell(
          "no floor was learned, so "
              + file
              + " was not written: a floor needs five calls, streamed or with answers of several lengths");
      return;
    }
    try {
      learned.save(file);
    } catch (IOException e) {
      throw UserError.cannot("write", file, e);
    }
  }

  private void write(Report report) {
    if (STANDARD_OUTPUT.equals(outputs.json())) {
      print(new String(JsonReport.of(report), UTF_8) + "\n");
    } else {
      write(outputs.json(), () -> JsonReport.of(report));
    }
    write(outputs.html(), () -> HtmlReport.of(report));
    if (csv != null) {
      csv.commit();
    }
  }

  private static void write(@Nullable Path file, Supplier<byte[]> content) {
    if (file != null) {
      try (OutputFile out = OutputFile.open(file)) {
        out.write(content.get());
        out.commit();
      }
    }
  }
}
