package io.llmlatency.cli.load;

import io.llmlatency.cli.io.StatusLine;
import io.llmlatency.internal.text.Formats;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Tells how a run is going: on one changing line on a terminal, and in plain lines elsewhere. */
public final class Progress {
  private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final StatusLine status;
  private final String outOf;
  private String step = "";
  private long ended;
  private long drawnAt;

  /** Takes the number of calls in the run, if that is known. */
  public Progress(StatusLine status, Optional<Long> totalCalls) {
    this.status = status;
    this.outOf = totalCalls.map(calls -> "/" + Formats.count(calls)).orElse("");
  }

  /** Notes that a step begins. */
  public synchronized void step(String description) {
    step = description;
    status.logUnlessOnTerminal(description);
    draw();
  }

  /** Notes that a call has ended. */
  public synchronized void callEnded() {
    ended++;
    if (System.nanoTime() - drawnAt > REDRAW_NANOS) {
      draw();
    }
  }

  /** Removes the changing line. */
  public void finish() {
    status.clear();
  }

  private void draw() {
    drawnAt = System.nanoTime();
    status.show(Formats.count(ended) + outOf + "  " + step);
  }
}
