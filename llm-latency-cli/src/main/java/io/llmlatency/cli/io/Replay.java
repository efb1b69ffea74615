package io.llmlatency.cli.io;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.cli.io.Logs.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/**
 * Attributes calls on a thread of its own, since that is about half of a report's work. They are
 * passed on in the same order, on the caller's thread.
 */
final class Replay implements AutoCloseable {
  private static final int BATCH_CALLS = 200;
  private static final int BATCHES_AHEAD = 2;

  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Queue<CompletableFuture<List<Entry<CallRecord>>>> ahead = new ArrayDeque<>();
  private final List<Entry<Evidence>> batch = new ArrayList<>();
  private final LlmLatency latency;
  private final Consumer<Entry<CallRecord>> next;

  Replay(LlmLatency latency, Consumer<Entry<CallRecord>> next) {
    this.latency = latency;
    this.next = next;
  }

  void add(Entry<Evidence> call) {
    batch.add(call);
    if (batch.size() == BATCH_CALLS) {
      handOver(BATCHES_AHEAD);
    }
  }

  /** Passes on the last calls. */
  void finish() {
    handOver(0);
  }

  @Override
  public void close() {
    thread.shutdown();
  }

  private void handOver(int mostAhead) {
    List<Entry<Evidence>> calls = List.copyOf(batch);
    batch.clear();
    ahead.add(
        CompletableFuture.supplyAsync(() -> calls.stream().map(this::attribute).toList(), thread));
    while (ahead.size() > mostAhead) {
      ahead.remove().join().forEach(next);
    }
  }

  private Entry<CallRecord> attribute(Entry<Evidence> entry) {
    return new Entry<>(entry.position(), latency.replay(entry.call()));
  }
}
