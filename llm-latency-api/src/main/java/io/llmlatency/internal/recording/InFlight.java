package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.internal.BoundedMap;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The attempts that have not ended. It counts them by endpoint, and ends those whose owner has been
 * garbage collected. The thread for that runs only while attempts are in flight.
 */
final class InFlight {
  private static final long IDLE_MILLIS = 5_000;
  private static final long CLOSE_WAIT_MILLIS = 3_000;
  private static final int MAX_ENDPOINTS = 1_024;

  private final Set<Entry> entries = ConcurrentHashMap.newKeySet();
  private final BoundedMap<String, AtomicInteger> countByEndpoint =
      new BoundedMap<>(MAX_ENDPOINTS, count -> count.get() == 0);
  private final ReferenceQueue<Object> dropped = new ReferenceQueue<>();
  private final AtomicReference<@Nullable Thread> sweeper = new AtomicReference<>();

  /** Tracks an attempt until it ends. The attempt must hold no reference to its owner. */
  Entry add(Attempt attempt, Object owner) {
    Entry entry = new Entry(attempt, owner);
    AtomicInteger count = countFor(attempt.request());
    if (count != null) {
      int others = count.getAndIncrement();
      entry.count.set(count);
      attempt.updateRequest(request -> request.inFlightAtStart(others));
    }
    entries.add(entry);
    attempt.beforeEnd(entry::uncount);
    CompletableFuture<?> unused = attempt.passedOn().thenRun(entry::remove);
    startSweeper();
    return entry;
  }

  /** Ends what is still open, and the thread. A later attempt starts it again. */
  void close() {
    entries.forEach(Entry::abandon);
    awaitOtherThreads();
    Thread thread = sweeper.get();
    if (thread != null && thread != Thread.currentThread()) {
      thread.interrupt();
      try {
        thread.join(IDLE_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** A caller may be done with a call that its client's thread is still giving to the listeners. */
  private void awaitOtherThreads() {
    CompletableFuture<?>[] ending =
        entries.stream()
            .filter(entry -> entry.attempt.hasEnded())
            .map(entry -> entry.attempt.passedOn())
            .toArray(CompletableFuture<?>[]::new);
    try {
      CompletableFuture.allOf(ending).get(CLOSE_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException stuckListener) {
      // Closing goes on without that call.
    }
  }

  /** A counter is kept after its calls end, so that later calls find it without a lock. */
  private @Nullable AtomicInteger countFor(CallRequest request) {
    String endpoint = request.endpoint().orElseGet(() -> "model " + request.model().orElse(""));
    return countByEndpoint.getOrCreate(endpoint, unused -> new AtomicInteger());
  }

  private void startSweeper() {
    if (sweeper.get() == null) {
      Thread thread = new Thread(null, this::sweep, "llm-latency-abandoned-calls", 0, false);
      thread.setDaemon(true);
      if (sweeper.compareAndSet(null, thread)) {
        thread.start();
      }
    }
  }

  private void sweep() {
    try {
      do {
        if (dropped.remove(IDLE_MILLIS) instanceof Entry entry) {
          entry.abandon();
        }
      } while (!entries.isEmpty());
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
    sweeper.set(null);
    if (!entries.isEmpty()) {
      startSweeper(); // An attempt was added just as this thread was ending.
    }
  }

  /** One attempt in flight. */
  final class Entry extends PhantomReference<Object> {
    private final Attempt attempt;
    private final AtomicReference<@Nullable AtomicInteger> count = new AtomicReference<>();

    /** Held because a phantom reference that is itself unreachable is never enqueued. */
    @SuppressWarnings("UnusedVariable")
    private volatile @Nullable Entry second;

    private Entry(Attempt attempt, Object owner) {
      super(owner, dropped);
      this.attempt = attempt;
    }

    /** Abandons the attempt also when another owner is dropped. */
    void alsoOwnedBy(Object owner) {
      second = new Entry(attempt, owner);
    }

    /** Stops counting a wrapper, once the HTTP attempt under it counts in its place. */
    void uncount() {
      AtomicInteger counted = count.getAndSet(null);
      if (counted != null) {
        counted.decrementAndGet();
      }
    }

    private void remove() {
      entries.remove(this);
      clear();
    }

    private void abandon() {
      attempt.endAtLastActivity(Ending.ABANDONED);
    }
  }
}
