package io.llmlatency.cli.io;

import io.llmlatency.call.Evidence;
import io.llmlatency.log.BadLineException;
import io.llmlatency.log.CallLogReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** Opens the call logs that the user names, and keeps outputs from replacing one. */
public final class LogFiles {
  /** Names standard input, or standard output. */
  public static final Path STANDARD_STREAM = Path.of("-");

  /** A file that begins with more bad lines than this is not taken for a log. */
  private static final int MAX_BAD_LINES = 1_000;

  private LogFiles() {}

  public static CallLogReader open(Path file, Consumer<String> warnings) throws IOException {
    return file.equals(STANDARD_STREAM)
        ? CallLogReader.open(System.in, "standard input", warnings)
        : CallLogReader.open(file, warnings);
  }

  /**
   * Refuses an output that is a call log. That is what {@code --json pod-*.jsonl} names, when the
   * output's own name is forgotten.
   */
  public static void requireNotALog(Path output) {
    boolean isNewLog =
        output.toString().endsWith(".jsonl")
            && Files.isRegularFile(output)
            && output.toFile().length() == 0;
    if (isNewLog || firstCall(output).isPresent()) {
      throw new UserError(
          output + " is a call log, which writing it would destroy; is the output's name missing?");
    }
  }

  /** Returns a file's first call. A pipe is not read, since that would use it up. */
  public static Optional<Evidence> firstCall(Path file) {
    if (file.equals(STANDARD_STREAM) || !Files.isRegularFile(file)) {
      return Optional.empty();
    }
    try (CallLogReader reader = CallLogReader.open(file, warning -> {})) {
      for (int bad = 0; bad < MAX_BAD_LINES; bad++) {
        try {
          return reader.next();
        } catch (BadLineException e) {
          // A damaged log is still a log.
        }
      }
      return Optional.empty();
    } catch (IOException e) {
      throw UserError.cannot("read", file, e);
    }
  }
}
