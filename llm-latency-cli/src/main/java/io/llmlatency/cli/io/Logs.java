package io.llmlatency.cli.io;

import static java.time.temporal.ChronoUnit.NANOS;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.cli.io.LineSorter.Line;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.log.BadLineException;
import io.llmlatency.log.CallLogReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import okio.Buffer;

/**
 * The calls of some logs, sorted by time. So a call is judged only by those before it, whatever the
 * order of the files and of their lines. Each file is read once, and memory does not grow with it.
 */
public final class Logs {
  private static final int BATCH_CALLS = 500;
  private static final int BATCH_BYTES = 1 << 20;
  private static final int BATCHES_AHEAD = 2;

  /** Fewer calls take too short a time to need any. */
  private static final int CALLS_BETWEEN_PROGRESS = 10_000;

  private final LineSorter lines = new LineSorter();
  private final LongSummaryStatistics millis = new LongSummaryStatistics();
  private final Queue<Path> unread;
  private final boolean skipsBadLines;
  private final Consumer<String> warnings;
  private final Consumer<String> progress;
  private long callsRead;
  private long callsPassedOn;
  private Duration longestCall = Duration.ZERO;

  /** A call, and its position among the calls of all the files as they were given. */
  public record Entry<T>(long position, T call) {}

  /** The time that some logs cover. */
  public record Span(Instant start, Instant end) {}

  /** A bad line is an error, or a warning if it is skipped. */
  public Logs(List<Path> files, boolean skipsBadLines, Consumer<String> warnings, Consumer<String> progress) {
    this.unread = new ArrayDeque<>(files);
    this.skipsBadLines = skipsBadLines;
    this.warnings = warnings;
    this.progress = progress;
  }

  /** Returns when the first call started and the last one ended. */
  public Span span() {
    load();
    return callsRead == 0
        ? new Span(Instant.now(), Instant.now())
        : new Span(Instant.ofEpochMilli(millis.getMin()), Instant.ofEpochMilli(millis.getMax()));
  }

  /** Passes on every call, some at a time. It can be done once. */
  public void read(Consumer<List<Entry<Evidence>>> batches) {
    try (lines) {
      load();
      List<Long> positions = new ArrayList<>();
      Buffer text = new Buffer();
      lines.drain(
          line -> {
            if (++callsPassedOn % CALLS_BETWEEN_PROGRESS == 0) {
              progress.accept("analysing: " + Formats.count(callsPassedOn) + " of " + Formats.count(callsRead, "call"));
            }
            positions.add(line.position());
            text.write(line.text()).writeByte('\n');
            if (positions.size() == BATCH_CALLS || text.size() > BATCH_BYTES) {
              batches.accept(parse(positions, text));
              positions.clear();
            }
          });
      batches.accept(parse(positions, text));
      if (callsRead >= CALLS_BETWEEN_PROGRESS) {
        progress.accept("summing up " + Formats.count(callsRead, "call"));
      }
    }
  }

  /** Replays every call through {@code latency}, and passes it on. */
  public void replay(LlmLatency latency, Consumer<Entry<CallRecord>> calls) {
    // Attribution is over half of the work, so it runs ahead on a thread of its own.
    ExecutorService attribution = Executors.newSingleThreadExecutor();
    Queue<CompletableFuture<List<Entry<CallRecord>>>> ahead = new ArrayDeque<>();
    try {
      Consumer<List<Entry<Evidence>>> attribute =
          batch -> {
            ahead.add(CompletableFuture.supplyAsync(() -> replay(batch, latency), attribution));
            if (ahead.size() > BATCHES_AHEAD) {
              ahead.remove().join().forEach(calls);
            }
          };
      load();
      FleetCounter fleet = new FleetCounter(longestCall);
      read(batch -> attribute.accept(fleet.next(batch)));
      attribute.accept(fleet.rest());
      ahead.forEach(batch -> batch.join().forEach(calls));
    } finally {
      attribution.shutdown();
    }
  }

  private static List<Entry<CallRecord>> replay(List<Entry<Evidence>> batch, LlmLatency latency) {
    return batch.stream()
        .map(each -> new Entry<>(each.position(), latency.replay(each.call())))
        .toList();
  }

  /** The order in which the calls' process attributed them. */
  private static Instant sortKey(Evidence call) {
    return call.request()
        .startedAt()
        .plus(call.timeline().recorded().orElse(call.timeline().end()));
  }

  private static Instant end(Evidence call) {
    return call.request().startedAt().plus(call.timeline().end());
  }

  private void load() {
    while (!unread.isEmpty()) {
      Path file = unread.remove();
      try (CallLogReader reader = LogFiles.open(file, warnings)) {
        for (Optional<Evidence> call = next(reader); call.isPresent(); call = next(reader)) {
          add(call.get(), reader.line());
        }
      } catch (IOException e) {
        throw UserError.cannot("read", file, e);
      }
    }
  }

  private void add(Evidence call, byte[] text) {
    lines.add(new Line(NANOS.between(Instant.EPOCH, sortKey(call)), callsRead++, text));
    if (callsRead % CALLS_BETWEEN_PROGRESS == 0) {
      progress.accept("reading: " + Formats.count(callsRead, "call"));
    }
    millis.accept(call.request().startedAt().toEpochMilli());
    millis.accept(end(call).toEpochMilli());
    Duration length = Duration.between(call.request().startedAt(), sortKey(call));
    longestCall = length.compareTo(longestCall) > 0 ? length : longestCall;
  }

  private Optional<Evidence> next(CallLogReader reader) throws IOException {
    while (true) {
      try {
        return reader.next();
      } catch (BadLineException e) {
        if (!skipsBadLines) {
          throw new UserError(e.getMessage() + " (report --skip-bad-lines goes on without it)");
        }
        warnings.accept(e.getMessage() + "; skipped");
      }
    }
  }

  /** Reads sorted lines again, each of which has been read as a call before. */
  private List<Entry<Evidence>> parse(List<Long> positions, Buffer text) {
    try (CallLogReader reader = CallLogReader.open(text.inputStream(), "sorted calls", warnings)) {
      List<Entry<Evidence>> batch = new ArrayList<>();
      for (long position : positions) {
        batch.add(new Entry<>(position, reader.next().orElseThrow()));
      }
      return batch;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
