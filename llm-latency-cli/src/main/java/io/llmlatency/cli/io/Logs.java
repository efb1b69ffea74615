package io.llmlatency.cli.io;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.log.BadLineException;
import io.llmlatency.log.CallLogReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Merges several logs by the calls' end times, keeping each file's own order. So a call is judged
 * only by those before it, and memory does not grow with the logs' length.
 */
public final class Logs {
  private static final int BATCH_CALLS = 500;
  private static final int BATCHES_AHEAD = 2;

  private final List<CallLogReader> readers = new ArrayList<>();
  private final Queue<Entry<Evidence>> heads =
      new PriorityQueue<>(
          Comparator.comparingLong((Entry<Evidence> head) -> endMillis(head.call()))
              .thenComparingInt(Entry::file));
  private final List<Path> files;
  private final boolean skipsBadLines;
  private final Consumer<String> warnings;

  /** A call, and the position of its file among the logs. */
  public record Entry<T>(int file, T call) {}

  /** The time that some logs cover. */
  public record Span(Instant start, Instant end) {}

  /** A bad line is an error, or a warning if it is skipped. */
  public Logs(List<Path> files, boolean skipsBadLines, Consumer<String> warnings) {
    this.files = files;
    this.skipsBadLines = skipsBadLines;
    this.warnings = warnings;
  }

  /** Reads the logs just for when their first call started and their last one ended. */
  public static Span span(List<Path> files) {
    for (Path file : files) {
      if (file.equals(LogFiles.STANDARD_STREAM)
          || (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file))) {
        throw new UserError(
            "a duration or a time of day counts back from the log's end, and a pipe cannot be read"
                + " twice; name a file, or give a date and a time");
      }
    }
    LongSummaryStatistics times = new LongSummaryStatistics();
    // The replay that follows reports any bad lines.
    new Logs(files, /* skipsBadLines= */ true, warning -> {})
        .read(
            batch -> {
              for (Entry<Evidence> entry : batch) {
                times.accept(entry.call().request().startedAt().toEpochMilli());
                times.accept(endMillis(entry.call()));
              }
            });
    return times.getCount() == 0
        ? new Span(Instant.now(), Instant.now())
        : new Span(Instant.ofEpochMilli(times.getMin()), Instant.ofEpochMilli(times.getMax()));
  }

  /** Passes on every call, some at a time, and closes the files. */
  public void read(Consumer<List<Entry<Evidence>>> batches) {
    try {
      IntStream.range(0, files.size()).forEach(this::advance);
      while (!heads.isEmpty()) {
        List<Entry<Evidence>> batch = new ArrayList<>();
        while (batch.size() < BATCH_CALLS && !heads.isEmpty()) {
          Entry<Evidence> head = heads.remove();
          batch.add(head);
          advance(head.file());
        }
        batches.accept(batch);
      }
    } finally {
      readers.forEach(Logs::close);
    }
  }

  /** Replays every call through {@code latency}, and passes it on. */
  public void replay(LlmLatency latency, Consumer<Entry<CallRecord>> calls) {
    // Attribution is over half of the work, so it runs ahead on a thread of its own.
    ExecutorService attribution = Executors.newSingleThreadExecutor();
    Queue<CompletableFuture<List<Entry<CallRecord>>>> ahead = new ArrayDeque<>();
    try {
      read(
          batch -> {
            ahead.add(CompletableFuture.supplyAsync(() -> replay(batch, latency), attribution));
            if (ahead.size() > BATCHES_AHEAD) {
              ahead.remove().join().forEach(calls);
            }
          });
      ahead.forEach(batch -> batch.join().forEach(calls));
    } finally {
      attribution.shutdown();
    }
  }

  private static List<Entry<CallRecord>> replay(List<Entry<Evidence>> batch, LlmLatency latency) {
    return batch.stream()
        .map(each -> new Entry<>(each.file(), latency.replay(each.call())))
        .toList();
  }

  private static long endMillis(Evidence call) {
    return call.request().startedAt().toEpochMilli() + call.timeline().end().toMillis();
  }

  /** Queues a file's next call, if it has one. */
  private void advance(int file) {
    while (true) {
      try {
        if (file == readers.size()) {
          readers.add(LogFiles.open(files.get(file), warnings));
        }
        readers.get(file).next().ifPresent(call -> heads.add(new Entry<>(file, call)));
        return;
      } catch (BadLineException e) {
        if (!skipsBadLines) {
          throw new UserError(e.getMessage() + " (report --skip-bad-lines goes on without it)");
        }
        warnings.accept(e.getMessage() + "; skipped");
      } catch (IOException e) {
        throw UserError.cannot("read", files.get(file), e);
      }
    }
  }

  private static void close(CallLogReader reader) {
    try {
      reader.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
