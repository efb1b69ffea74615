package io.llmlatency.cli.io;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import okio.Buffer;
import okio.BufferedSource;
import okio.Okio;

/**
 * Sorts any number of lines in bounded memory: what does not fit goes to temporary files in sorted
 * runs, which are then merged. Lines with the same key are ordered by their text.
 */
final class LineSorter implements AutoCloseable {
  private static final int MEMORY_BYTES = 4 << 20;
  private static final int OVERHEAD_BYTES = 64;
  private static final int WRITE_BYTES = 1 << 16;
  private static final int RUNS_MERGED_AT_ONCE = 64;
  private static final Comparator<Line> ORDER =
      Comparator.comparingLong(Line::key).thenComparing(Line::text, Arrays::compare);

  private final int memoryBytes;
  private final List<Line> held = new ArrayList<>();
  private final List<FileChannel> runs = new ArrayList<>();
  private int heldBytes;
  private int spills;

  /** A line, with what it is sorted by and its position in the input. */
  @SuppressWarnings("ArrayRecordComponent") // Lines are ordered, never compared for equality.
  record Line(long key, long position, byte[] text) {}

  private record Head(Line line, BufferedSource rest) {}

  LineSorter() {
    this(MEMORY_BYTES);
  }

  LineSorter(int memoryBytes) {
    this.memoryBytes = memoryBytes;
  }

  void add(Line line) {
    held.add(line);
    heldBytes += line.text().length + OVERHEAD_BYTES;
    if (heldBytes > memoryBytes) {
      spill();
    }
  }

  /** Passes on every line in order, once all have been added. */
  void drain(Consumer<Line> lines) {
    if (runs.isEmpty()) {
      drainHeld(lines);
    } else {
      spill();
      merge(runs, lines);
    }
  }

  /** Deletes the temporary files. */
  @Override
  public void close() {
    delete(runs);
  }

  private void drainHeld(Consumer<Line> lines) {
    held.sort(ORDER);
    held.forEach(lines);
    held.clear();
    heldBytes = 0;
  }

  private void spill() {
    writeRun(this::drainHeld);
    // Runs of a size are merged as digits carry, so few are open however long the input is.
    for (int n = ++spills; n % RUNS_MERGED_AT_ONCE == 0; n /= RUNS_MERGED_AT_ONCE) {
      int to = runs.size();
      int from = to - RUNS_MERGED_AT_ONCE;
      writeRun(lines -> merge(runs.subList(from, to), lines));
      delete(runs.subList(from, to));
    }
  }

  private void writeRun(Consumer<Consumer<Line>> sortedLines) {
    FileChannel run = newRun();
    Buffer buffer = new Buffer();
    sortedLines.accept(
        line -> {
          buffer.writeLong(line.key()).writeLong(line.position());
          buffer.writeInt(line.text().length).write(line.text());
          if (buffer.size() > WRITE_BYTES) {
            flush(buffer, run);
          }
        });
    flush(buffer, run);
  }

  private FileChannel newRun() {
    try {
      Path file = Files.createTempFile("llm-latency-", null);
      FileChannel run = FileChannel.open(file, READ, WRITE, DELETE_ON_CLOSE);
      runs.add(run);
      return run;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static void flush(Buffer buffer, FileChannel run) {
    try {
      buffer.writeTo(Channels.newOutputStream(run));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static void merge(List<FileChannel> runs, Consumer<Line> lines) {
    Queue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::line, ORDER));
    try {
      for (FileChannel run : runs) {
        advance(Okio.buffer(Okio.source(Channels.newInputStream(run.position(0)))), heads);
      }
      while (!heads.isEmpty()) {
        Head head = heads.remove();
        lines.accept(head.line());
        advance(head.rest(), heads);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static void advance(BufferedSource run, Queue<Head> heads) throws IOException {
    if (!run.exhausted()) {
      Line line = new Line(run.readLong(), run.readLong(), run.readByteArray(run.readInt()));
      heads.add(new Head(line, run));
    }
  }

  private static void delete(List<FileChannel> runs) {
    try {
      for (FileChannel run : runs) {
        run.close();
      }
      runs.clear();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static UserError failure(IOException cause) {
    return UserError.cannot(
        "sort the calls in", Path.of(System.getProperty("java.io.tmpdir")), cause);
  }
}
