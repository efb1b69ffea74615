package io.llmlatency.cli.load;

import io.llmlatency.call.CallRequest;
import io.llmlatency.cli.io.Progress;
import io.llmlatency.cli.workload.Batch;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.ProbeRequest;
import io.llmlatency.text.Formats;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs batches at their pace, until they are done, refused or interrupted. */
public final class Driver implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Random random;
  private final Progress progress;
  private final int refusalsToStop;
  private volatile @Nullable Sender current;
  private @Nullable String refusal;
  private int refusals;
  private boolean mayBeRefused = true;

  /** Creates a driver that stops when its first calls are all refused for one reason. */
  public Driver(long seed, Progress progress, int refusalsToStop) {
    this.random = new Random(seed);
    this.progress = progress;
    this.refusalsToStop = refusalsToStop;
  }

  /** Sends a batch in its order, and returns when all its calls have ended. */
  public void run(Batch batch, Sender sender) throws InterruptedException {
    current = sender;
    if (batch.size() == 0 || isStopped()) {
      return;
    }
    progress.step(describe(batch));
    long[] schedule =
        batch.load() instanceof Load.Open open ? open.schedule(batch.size(), random) : null;
    Semaphore room = new Semaphore(batch.load().concurrency());
    long start = System.nanoTime();
    for (int i = 0; i < batch.size(); i++) {
      ProbeRequest request = batch.requests().apply(i);
      Long due = schedule == null ? null : start + schedule[i];
      if (!awaitTurn(due, room)) {
        break;
      }
      threads.execute(() -> send(sender, request, batch.scenario(), due, room));
    }
    room.acquire(batch.load().concurrency());
  }

  /** Sends no more, and cancels the calls that are running. Any thread may call this. */
  public void interrupt() {
    stopped.countDown();
    Sender sender = current;
    if (sender != null) {
      sender.cancel();
    }
  }

  /** Whether the run was cut short. */
  public boolean isStopped() {
    return stopped.getCount() == 0;
  }

  /** Why the server refused, if it did nothing else. */
  public synchronized Optional<String> refusal() {
    return Optional.ofNullable(refusal);
  }

  @Override
  public void close() {
    threads.shutdown();
    progress.finish();
  }

  private boolean awaitTurn(@Nullable Long dueNanos, Semaphore room) throws InterruptedException {
    if (dueNanos != null && stopped.await(dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      return false;
    }
    room.acquire();
    if (isStopped()) {
      room.release();
      return false;
    }
    return true;
  }

  private void send(
      Sender sender,
      ProbeRequest request,
      String scenario,
      @Nullable Long dueNanos,
      Semaphore room) {
    try {
      note(sender.send(request, scenario, dueNanos == null ? System.nanoTime() : dueNanos));
      progress.callEnded();
    } finally {
      room.release();
    }
  }

  private synchronized void note(Optional<String> cause) {
    if (!mayBeRefused) {
      return;
    }
    if (cause.isEmpty() || (refusal != null && !refusal.equals(cause.get()))) {
      mayBeRefused = false;
      refusal = null;
      return;
    }
    refusal = cause.get();
    if (++refusals == refusalsToStop) {
      mayBeRefused = false;
      stopped.countDown();
    }
  }

  private static String describe(Batch batch) {
    String calls = Formats.count(batch.size(), "call");
    return batch.scenario().equals(CallRequest.DEFAULT_SCENARIO)
        ? batch.load().label() + ": " + calls
        : batch.scenario() + ": " + calls;
  }
}
