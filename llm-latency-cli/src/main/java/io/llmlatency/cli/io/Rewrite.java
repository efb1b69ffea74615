package io.llmlatency.cli.io;

import io.llmlatency.call.CallRecord;
import io.llmlatency.cli.io.LineSorter.Line;
import io.llmlatency.log.CallLogFormat;
import java.nio.file.Path;

/** Writes the replayed calls, which arrive sorted by time, in the order of the input. */
public final class Rewrite implements AutoCloseable {
  private final OutputFile out;
  private final LineSorter lines = new LineSorter();

  public Rewrite(Path file) {
    this.out = OutputFile.open(file);
  }

  public void add(Logs.Entry<CallRecord> entry) {
    lines.add(new Line(entry.position(), entry.position(), CallLogFormat.line(entry.call())));
  }

  /** Writes the calls, and puts the whole in the file's place. */
  public void commit() {
    lines.drain(line -> out.write(line.text()));
    out.commit();
  }

  @Override
  public void close() {
    try (out) {
      lines.close();
    }
  }
}
