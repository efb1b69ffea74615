package io.llmlatency.cli.io;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Wrong usage or unreadable input. Its message is all that the user sees. */
public final class UserError extends RuntimeException {
  public UserError(String message) {
    super(message);
  }

  /** Explains why a file could not be used, as in "cannot read calls.jsonl: no such file". */
  public static UserError cannot(String verb, Path file, IOException cause) {
    String reason = reason(cause);
    return new UserError(
        "cannot " + verb + " " + (reason.startsWith(file + ":") ? "" : file + ": ") + reason);
  }

  private static String reason(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return "no such file or directory";
    } else if (cause instanceof EOFException) {
      return "the compressed file is cut short";
    } else if (cause instanceof AccessDeniedException) {
      return "permission denied";
    } else if (cause instanceof FileSystemException failure && failure.getReason() != null) {
      return failure.getReason();
    }
    return String.valueOf(cause.getMessage());
  }
}
