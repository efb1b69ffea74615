package io.llmlatency.cli;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.cli.io.CallCsv;
import io.llmlatency.cli.io.Logs;
import io.llmlatency.cli.io.OutputFile;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.report.Analysis;
import io.llmlatency.cli.report.HtmlReport;
import io.llmlatency.cli.report.JsonReport;
import io.llmlatency.cli.report.Period;
import io.llmlatency.cli.report.Report;
import io.llmlatency.cli.report.Rules;
import io.llmlatency.cli.report.RunTally;
import io.llmlatency.cli.report.TextReport;
import io.llmlatency.floor.Floors;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Gathers one command's calls, and then prints and writes its report. */
final class Reporter {
  final Analysis analysis;
  private final Terminal terminal;
  private final ReportOptions options;
  private final Rules rules;
  private final Period period;
  private final @Nullable RunTally earlier;
  private final @Nullable CallCsv csv;

  /** Reads the floors and the earlier run, if the options name any. */
  Reporter(Terminal terminal, ReportOptions options, Period period, boolean skipsBadLines) {
    this.terminal = terminal;
    this.options = options;
    this.period = period;
    this.rules = options.rules.rules();
    this.earlier =
        options.earlier.isEmpty()
            ? null
            : RunTally.of(
                new Logs(options.earlier, skipsBadLines, terminal::tell, terminal.status()::show),
                rules);
    this.analysis = new Analysis(rules, period, earlier != null);
    this.csv = options.csv == null ? null : new CallCsv(options.csv);
  }

  void add(CallRecord call) {
    analysis.add(call);
    if (csv != null && period.holds(call)) {
      csv.add(call);
    }
  }

  /** Returns a builder for the JVM's warm-up, whose calls are analysed and then dropped. */
  LlmLatency.Builder throwawayLibrary() {
    // It would warn that the user's floors match none of its calls.
    Analysis dropped = new Analysis(rules.withoutFloors(), period, earlier != null);
    return dropped.library().listener(dropped::add);
  }

  /** Prints the report, writes the files, and returns the exit status. */
  int finish(Floors learned) {
    Report report = report(learned);
    if (report.period() != null && report.hasNoCalls()) {
      throw new UserError("no call in the logs started " + period);
    }
    if (!options.printsJson()) {
      terminal.print(TextReport.of(report, terminal.coloured()));
    }
    write(report);
    if (options.savedFloors != null) {
      save(learned, options.savedFloors);
    }
    if (report.comparison() == null) {
      options.requireEarlierRunForGate();
    }
    return report.failed() || (options.failsIfSlower && report.regressed()) ? Terminal.FAILED : 0;
  }

  /** Writes the files alone. A run that measured nothing leaves earlier ones as they are. */
  void writeFiles(Floors learned) {
    Report report = report(learned);
    if (!report.hasNoCalls()) {
      write(report);
    }
  }

  private Report report(Floors learned) {
    boolean onlyText = options.json == null && options.html == null;
    return analysis.report(learned, earlier, onlyText);
  }

  private void save(Floors learned, Path file) {
    if (learned.byKey().isEmpty()) {
      String why = "a floor needs five calls, streamed or with answers of several lengths";
      terminal.tell("no floor was learned, so " + file + " was not written: " + why);
      return;
    }
    try {
      learned.save(file);
    } catch (IOException e) {
      throw UserError.cannot("write", file, e);
    }
  }

  private void write(Report report) {
    if (options.printsJson()) {
      terminal.print(JsonReport.of(report) + "\n");
    } else if (options.json != null) {
      OutputFile.replace(options.json, JsonReport.of(report));
    }
    if (options.html != null) {
      OutputFile.replace(options.html, HtmlReport.of(report));
    }
    if (csv != null) {
      csv.commit();
    }
  }
}
