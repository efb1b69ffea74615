package io.llmlatency.cli.load;

import io.llmlatency.internal.text.Formats;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Tells how a run is going: on one changing line on a terminal, and in plain lines elsewhere. */
public final class Progress {
  /** Set by the launcher, since Java cannot tell whether standard error is a terminal. */
  private static final String TERMINAL_PROPERTY = "llmlatency.terminal";

  private static final String ERASE_LINE = "\r\u001b[K";
  private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final PrintWriter err;
  private final boolean terminal = Boolean.getBoolean(TERMINAL_PROPERTY);
  private final String outOf;
  private String step = "";
  private long ended;
  private long drawnAt;

  /** Takes the number of calls in the run, if that is known. */
  public Progress(PrintWriter err, Optional<Long> totalCalls) {
    this.err = err;
    this.outOf = totalCalls.map(calls -> "/" + Formats.count(calls)).orElse("");
  }

  /** Notes that a step begins. */
  public synchronized void step(String description) {
    step = description;
    if (terminal) {
      draw();
    } else {
      err.println("  " + description);
    }
  }

  /** Notes that a call has ended. */
  public synchronized void callEnded() {
    ended++;
    if (terminal && System.nanoTime() - drawnAt > REDRAW_NANOS) {
      draw();
    }
  }

  /** Removes the changing line. */
  public synchronized void finish() {
    if (terminal) {
      err.print(ERASE_LINE);
      err.flush();
    }
  }

  private void draw() {
    drawnAt = System.nanoTime();
    err.print(ERASE_LINE + "  " + Formats.count(ended) + outOf + "  " + step);
    err.flush();
  }
}
