package io.llmlatency.cli.replay;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.cli.io.LogFiles;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.log.BadLineException;
import io.llmlatency.log.CallLogReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Merges several logs by the calls' end times, keeping each file's own order. So a call is judged
 * only by those before it, and memory does not grow with the logs' length.
 */
public final class Logs implements AutoCloseable {
  private static final int BATCH_CALLS = 500;

  private final List<Source> sources = new ArrayList<>();
  private final Queue<Head> heads =
      new PriorityQueue<>(
          Comparator.comparingLong((Head head) -> endMillis(head.call()))
              .thenComparingInt(Head::file));

  private final boolean skipsBadLines;
  private final Consumer<String> warnings;

  /** A replayed call, and the position of its file among the logs. */
  public record Entry(int file, CallRecord call) {}

  /** A file's next call. */
  private record Head(int file, Evidence call) {}

  private record Source(Path file, CallLogReader reader) {}

  private Logs(boolean skipsBadLines, Consumer<String> warnings) {
    this.skipsBadLines = skipsBadLines;
    this.warnings = warnings;
  }

  /** Passes on every call of the files. A bad line is an error, or a warning if it is skipped. */
  public static void read(
      List<Path> files,
      boolean skipsBadLines,
      Consumer<String> warnings,
      Consumer<Evidence> calls) {
    try (Logs logs = new Logs(skipsBadLines, warnings)) {
      files.forEach(logs::open);
      while (!logs.heads.isEmpty()) {
        calls.accept(logs.next().call());
      }
    }
  }

  /** As {@link #read}, but first replays each call through {@code latency}. */
  public static void replay(
      List<Path> files,
      LlmLatency latency,
      boolean skipsBadLines,
      Consumer<String> warnings,
      Consumer<Entry> calls) {
    // Parsing and attribution are about half of the work, so they run ahead on another thread.
    ExecutorService parser = Executors.newSingleThreadExecutor();
    try (Logs logs = new Logs(skipsBadLines, warnings)) {
      files.forEach(logs::open);
      Supplier<List<Entry>> nextBatch = () -> logs.replayBatch(latency);
      CompletableFuture<List<Entry>> next = CompletableFuture.supplyAsync(nextBatch, parser);
      for (List<Entry> batch = await(next); !batch.isEmpty(); batch = await(next)) {
        next = CompletableFuture.supplyAsync(nextBatch, parser);
        batch.forEach(calls);
      }
    } finally {
      parser.shutdown();
    }
  }

  /** Reads the logs just for the moment at which their last call ended. */
  public static Instant end(List<Path> files) {
    for (Path file : files) {
      if (file.equals(LogFiles.STANDARD_STREAM)
          || (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file))) {
        throw new UserError(
            "a duration or a time of day counts back from the log's end, and a pipe cannot be read"
                + " twice; name a file, or give a date and a time");
      }
    }
    LongSummaryStatistics ends = new LongSummaryStatistics();
    // The replay that follows reports any bad lines.
    read(files, /* skipsBadLines= */ true, warning -> {}, call -> ends.accept(endMillis(call)));
    return ends.getCount() == 0 ? Instant.now() : Instant.ofEpochMilli(ends.getMax());
  }

  @Override
  public void close() {
    for (Source source : sources) {
      try {
        source.reader().close();
      } catch (IOException e) {
        throw UserError.cannot("read", source.file(), e);
      }
    }
  }

  private static List<Entry> await(CompletableFuture<List<Entry>> batch) {
    try {
      return batch.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof UserError error ? error : e;
    }
  }

  private List<Entry> replayBatch(LlmLatency latency) {
    List<Entry> batch = new ArrayList<>(BATCH_CALLS);
    while (batch.size() < BATCH_CALLS && !heads.isEmpty()) {
      Head head = next();
      batch.add(new Entry(head.file(), latency.replay(head.call())));
    }
    return batch;
  }

  private static long endMillis(Evidence call) {
    return call.request().startedAt().toEpochMilli() + call.timeline().end().toMillis();
  }

  private Head next() {
    Head head = heads.remove();
    advance(head.file());
    return head;
  }

  private void open(Path file) {
    try {
      sources.add(new Source(file, LogFiles.open(file, warnings)));
    } catch (IOException e) {
      throw UserError.cannot("read", file, e);
    }
    advance(sources.size() - 1);
  }

  private void advance(int file) {
    Source source = sources.get(file);
    while (true) {
      try {
        source.reader().next().ifPresent(call -> heads.add(new Head(file, call)));
        return;
      } catch (BadLineException e) {
        if (!skipsBadLines) {
          throw new UserError(e.getMessage() + " (report --skip-bad-lines goes on without it)");
        }
        warnings.accept(e.getMessage() + "; skipped");
      } catch (IOException e) {
        throw UserError.cannot("read", source.file(), e);
      }
    }
  }
}
