package io.llmlatency.cli.io;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.cli.io.LineSorter.Line;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.log.BadLineException;
import io.llmlatency.log.CallLogFormat;
import io.llmlatency.log.CallLogReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The calls of some logs, sorted by time. So a call is judged only by those before it, whatever the
 * order of the files and of their lines. Each file is read once, and memory does not grow with it.
 */
public final class Logs {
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
  private long longestNanos;

  /** A call, and its position among the calls of all the files as they were given. */
  public record Entry<T>(long position, T call) {}

  /** The time that some logs cover. */
  public record Span(Instant start, Instant end) {}

  /** A bad line is an error, or a warning if it is skipped. */
  public Logs(
      List<Path> files,
      boolean skipsBadLines,
      Consumer<String> warnings,
      Consumer<String> progress) {
    Set<Path> named = new HashSet<>(); // Patterns that overlap name a file twice.
    this.unread = new ArrayDeque<>(files);
    unread.removeIf(file -> !named.add(file.toAbsolutePath().normalize()));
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

  /** Passes on every call. It can be done once. */
  public void read(Consumer<Entry<Evidence>> calls) {
    try (lines) {
      load();
      lines.drain(
          line -> {
            calls.accept(new Entry<>(line.position(), CallLogFormat.parse(line.text())));
            if (++callsPassedOn % CALLS_BETWEEN_PROGRESS == 0) {
              progress.accept("analysing: " + Formats.count(callsPassedOn) + " of " + allCalls());
            }
          });
      if (callsRead >= CALLS_BETWEEN_PROGRESS) {
        progress.accept("summing up " + allCalls());
      }
    }
  }

  /** Replays every call through {@code latency}, and passes it on. */
  public void replay(LlmLatency latency, Consumer<Entry<CallRecord>> calls) {
    load();
    try (Replay replay = new Replay(latency, calls)) {
      FleetCounter fleet = new FleetCounter(longestNanos, replay::add);
      read(fleet::add);
      fleet.finish();
      replay.finish();
    }
  }

  /** Returns a moment of a call in nanoseconds since 1970, which hold any time of a log. */
  static long nanosAt(Evidence call, Duration sinceStart) {
    Instant start = call.request().startedAt();
    return SECONDS.toNanos(start.getEpochSecond()) + start.getNano() + sinceStart.toNanos();
  }

  private String allCalls() {
    return Formats.count(callsRead, "call");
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
    // Calls are sorted in the order in which their process attributed them.
    Duration length = call.timeline().recorded().orElse(call.timeline().end());
    lines.add(new Line(nanosAt(call, length), callsRead++, text));
    longestNanos = Math.max(longestNanos, length.toNanos());
    millis.accept(NANOSECONDS.toMillis(nanosAt(call, Duration.ZERO)));
    millis.accept(NANOSECONDS.toMillis(nanosAt(call, call.timeline().end())));
    if (callsRead % CALLS_BETWEEN_PROGRESS == 0) {
      progress.accept("reading: " + allCalls());
    }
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
}
