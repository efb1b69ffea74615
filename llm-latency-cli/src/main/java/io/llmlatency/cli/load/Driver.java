package io.llmlatency.cli.load;

import io.llmlatency.call.CallRequest;
import io.llmlatency.cli.workload.Batch;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.cli.workload.ProbeRequest;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.cli.workload.Target;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Runs batches under their load, until they are done, refused or interrupted. */
public final class Driver implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Map<Target, Streak> streaks = new LinkedHashMap<>();
  private final Progress progress;
  private final int refusalsToStop;
  private volatile @Nullable Sender current;

  /**
   * A target's calls so far. The cause is present only while all were refused for that one reason.
   */
  private record Streak(Optional<String> cause, int calls) {}

  /** Creates a driver that stops when a target's first calls are all refused for one reason. */
  public Driver(Progress progress, int refusalsToStop) {
    this.progress = progress;
    this.refusalsToStop = refusalsToStop;
  }

  /** Sends a turn's batch in its order, and returns when all its calls have ended. */
  public void run(Plan.Turn turn, Sender sender) throws InterruptedException {
    Batch batch = turn.batch();
    current = sender;
    if (isStopped()) {
      return;
    }
    progress.step(describe(turn));
    IntToLongFunction schedule = batch.dueNanos();
    Duration limit = batch.timeLimit();
    Semaphore room = new Semaphore(batch.concurrency());
    long start = System.nanoTime();
    for (int i = 0; i < batch.size(); i++) {
      ProbeRequest request = batch.requests().apply(i).to(turn.target());
      Long due = schedule == null ? null : start + schedule.applyAsLong(i);
      if (due != null && stopped.await(due - System.nanoTime(), TimeUnit.NANOSECONDS)) {
        break;
      }
      room.acquire();
      if (isStopped() || (i > 0 && limit != null && System.nanoTime() - start > limit.toNanos())) {
        room.release();
        break;
      }
      threads.execute(() -> send(sender, turn, request, due, room));
    }
    room.acquire(batch.concurrency());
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

  /** Why a target refused its calls, if it refused all of them for one reason. */
  public synchronized Optional<String> refusal() {
    return streaks.values().stream().flatMap(streak -> streak.cause().stream()).findFirst();
  }

  @Override
  public void close() {
    threads.shutdown();
    progress.finish();
  }

  private void send(
      Sender sender,
      Plan.Turn turn,
      ProbeRequest request,
      @Nullable Long dueNanos,
      Semaphore room) {
    try {
      long start = dueNanos == null ? System.nanoTime() : dueNanos;
      countRefusal(turn.target(), sender.send(request, turn.batch().scenario(), start));
      progress.callEnded();
    } finally {
      room.release();
    }
  }

  private synchronized void countRefusal(Target target, Optional<String> cause) {
    Streak before = streaks.getOrDefault(target, new Streak(cause, 0));
    if (before.calls() == refusalsToStop) {
      return;
    }
    Streak streak =
        new Streak(cause.filter(unused -> cause.equals(before.cause())), before.calls() + 1);
    streaks.put(target, streak);
    if (streak.cause().isPresent() && streak.calls() == refusalsToStop) {
      stopped.countDown();
    }
  }

  private static String describe(Plan.Turn turn) {
    Batch batch = turn.batch();
    boolean unnamed = batch.scenario().equals(CallRequest.DEFAULT_SCENARIO);
    String name = unnamed ? Load.closed(batch.concurrency()).label() : batch.scenario();
    if (turn.target().name() != null && Step.parse(name).isEmpty()) {
      name += ", target " + turn.target().name();
    }
    return batch.timeLimit() == null ? name + ": " + Formats.count(batch.size(), "call") : name;
  }
}
