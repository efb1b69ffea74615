package io.llmlatency.cli;

import io.llmlatency.cli.io.StatusLine;
import io.llmlatency.internal.text.Formats;
import java.io.PrintWriter;
import java.util.Map;

/**
 * What a command gets from its process.
 *
 * @param out where the report goes
 * @param err where progress, warnings and errors go
 * @param status the changing line in that
 * @param environment the environment variables
 * @param coloured whether the report may use colour
 */
record Terminal(
    PrintWriter out,
    PrintWriter err,
    StatusLine status,
    Map<String, String> environment,
    boolean coloured) {
  /** The exit status for a missed objective, or when every call failed. */
  static final int FAILED = 1;

  /** The exit status for wrong usage or unreadable input. */
  static final int USAGE = 2;

  /** Returns one that has no colour and no changing line. */
  static Terminal plain(PrintWriter out, PrintWriter err, Map<String, String> environment) {
    StatusLine status = new StatusLine(err, /* onTerminal= */ false);
    return new Terminal(out, err, status, environment, /* coloured= */ false);
  }

  void print(String text) {
    status.clear();
    out.print(text);
    out.flush();
  }

  /** Says something on standard error. */
  void tell(String message) {
    status.clear();
    err.println("llm-latency: " + Formats.printable(message));
  }
}
