package io.llmlatency.cli.io;

import io.llmlatency.call.CallRecord;
import io.llmlatency.log.CallLogFormat;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes the replayed calls in the order of their input files. They arrive merged by time, so the
 * lines of all files but the first are spooled to disk until the end.
 */
public final class Rewrite implements AutoCloseable {
  private final OutputFile out;
  private final Map<Integer, Spool> spools = new TreeMap<>();

  private record Spool(Path file, OutputStream out) {}

  public Rewrite(Path file) {
    this.out = OutputFile.open(file);
  }

  /** Takes a call from the file at a position among the inputs. */
  public void add(int file, CallRecord call) {
    if (file == 0) {
      out.write(CallLogFormat.line(call));
      return;
    }
    try {
      spoolFor(file).out().write(CallLogFormat.line(call));
    } catch (IOException e) {
      throw UserError.cannot("write", Path.of(System.getProperty("java.io.tmpdir")), e);
    }
  }

  /** Joins the parts, and puts the whole in the file's place. */
  public void commit() throws IOException {
    for (Spool spool : spools.values()) {
      spool.out().close();
      out.append(spool.file());
    }
    out.commit();
  }

  @Override
  public void close() throws IOException {
    try (out) {
      for (Spool spool : spools.values()) {
        spool.out().close();
        Files.delete(spool.file());
      }
    }
  }

  private Spool spoolFor(int file) throws IOException {
    Spool spool = spools.get(file);
    if (spool == null) {
      Path path = Files.createTempFile("llm-latency-", ".jsonl");
      path.toFile().deleteOnExit();
      spool = new Spool(path, new BufferedOutputStream(Files.newOutputStream(path)));
      spools.put(file, spool);
    }
    return spool;
  }
}
