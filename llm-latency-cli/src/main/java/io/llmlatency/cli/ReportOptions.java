package io.llmlatency.cli;

import io.llmlatency.cli.io.LogFiles;
import io.llmlatency.cli.io.OutputFile;
import io.llmlatency.cli.io.UserError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that all commands share: what a report is compared with, and where it goes. */
final class ReportOptions {
  @Mixin RuleOptions rules = new RuleOptions();

  @Option(
      names = "--save-floors",
      paramLabel = "FILE",
      description = "Save the floors, for the library or a later run.")
  @Nullable Path savedFloors;

  @Option(
      names = "--compare",
      paramLabel = "FILE",
      description = "The call log of an earlier run, to compare this one with. Repeatable.")
  List<Path> earlier = new ArrayList<>();

  @Option(
      names = "--fail-if-slower",
      description =
          "Exit with 1 if a comparison finds TTFT, TPOT or duration slower, or more failures.")
  boolean failsIfSlower;

  @Option(names = "--csv", paramLabel = "FILE", description = "Write a row for each call.")
  @Nullable Path csv;

  @Option(
      names = "--json",
      paramLabel = "FILE",
      description = "Write the report as JSON. With -, print it in place of the text.")
  @Nullable Path json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Write the report as one page, with charts.")
  @Nullable Path html;

  /**
   * Checks the outputs, so that a mistake shows before any call is paid for.
   *
   * @param inputs the command's own input files
   * @param log the command's own output
   */
  void check(List<Path> inputs, @Nullable Path log) {
    if (present(log, html, csv, savedFloors).contains(LogFiles.STANDARD_STREAM)) {
      throw new UserError("only --json can write to standard output; name a file");
    }
    List<Path> read = Stream.concat(inputs.stream(), earlier.stream()).toList();
    OutputFile.requireDistinct(read, present(log, json, html, csv, savedFloors));
    OutputFile.requireDistinct(present(rules.floors), present(log, json, html, csv));
    for (Path file : present(printsJson() ? null : json, html, csv, savedFloors)) {
      OutputFile.requireWritable(file);
      LogFiles.requireNotALog(file);
    }
  }

  boolean printsJson() {
    return LogFiles.STANDARD_STREAM.equals(json);
  }

  /** Refuses {@code --fail-if-slower} on a run with one target, unless there is an earlier run. */
  void requireEarlierRunForGate() {
    if (failsIfSlower && earlier.isEmpty()) {
      throw new UserError(
          "--fail-if-slower has nothing to compare: add --compare, or probe with --vs");
    }
  }

  private static List<Path> present(@Nullable Path... files) {
    return Arrays.stream(files).filter(Objects::nonNull).toList();
  }
}
