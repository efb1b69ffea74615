package io.llmlatency.cli.io;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/** One changing line on standard error, if that is a terminal. Thread-safe. */
public final class StatusLine {
  /** Goes before a message that is written without {@link #clear}. */
  public static final String ERASE = "\r\u001b[K";

  private final PrintWriter err;
  private final boolean onTerminal;
  private boolean shown;

  public StatusLine(PrintWriter err, boolean onTerminal) {
    this.err = err;
    this.onTerminal = onTerminal;
  }

  /** Java has no test for this. The launcher says so, and for the jar alone Linux shows it. */
  public static boolean errIsTerminal() {
    try {
      return Boolean.getBoolean("llmlatency.terminal")
          || (!System.getenv().getOrDefault("TERM", "dumb").equals("dumb")
              && Files.readSymbolicLink(Path.of("/proc/self/fd/2"))
                  .toString()
                  .matches("/dev/(pts/|tty)\\d*"));
    } catch (IOException e) {
      return false;
    }
  }

  /** Replaces the line, or does nothing if there is no terminal. */
  public synchronized void show(String text) {
    if (onTerminal) {
      shown = true;
      err.print(ERASE + "  " + text);
      err.flush();
    }
  }

  /** Says in a plain line what a terminal would get from {@link #show}. */
  public void logUnlessOnTerminal(String text) {
    if (!onTerminal) {
      err.println("  " + text);
    }
  }

  public synchronized void clear() {
    if (shown) {
      shown = false;
      err.print(ERASE);
      err.flush();
    }
  }
}
