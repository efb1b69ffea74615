package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.internal.BoundedMap;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The attempts that have not ended. It counts them by endpoint, and ends those whose owner has been
 * garbage collected. The thread for that runs only while attempts are in flight.
 */
final class InFlight {
  private static final long IDLE_MILLIS = 5_000;
  private static final long CLOSE_WAIT_NANOS = 3_000_000_000L;
  private static final int MAX_ENDPOINTS = 1_024;

  private final Set<Entry> entries = ConcurrentHashMap.newKeySet();
  private final BoundedMap<String, AtomicInteger> countByEndpoint =
      new BoundedMap<>(MAX_ENDPOINTS, count -> count.get() == 0);
  private final ReferenceQueue<Object> dropped = new ReferenceQueue<>();
  private final AtomicReference<@Nullable Thread> sweeper = new AtomicReference<>();

  private final Consumer<CallRequest> onStart;

  InFlight(Consumer<CallRequest> onStart) {
    this.onStart = onStart;
  }

  /** Tracks an attempt until its entry is removed. It must hold no reference to its owner. */
  Entry add(Attempt attempt, Object owner) {
    Entry entry = new Entry(attempt, owner);
    entries.add(entry);
    startSweeper();
    onStart.accept(attempt.request());
    return entry;
  }

  /** Ends what is still open, and the thread. A later attempt starts it again. */
  void close() {
    entries.forEach(Entry::abandon);
    Thread thread = sweeper.get();
    try {
      awaitOtherThreads();
      if (thread != null && thread != Thread.currentThread()) {
        thread.interrupt();
        thread.join(IDLE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A caller may be done with a call that its client's thread is still giving to the listeners. */
  private void awaitOtherThreads() throws InterruptedException {
    long start = System.nanoTime();
    while (entries.stream().anyMatch(entry -> entry.attempt.hasEnded())
        && System.nanoTime() - start < CLOSE_WAIT_NANOS) {
      Thread.sleep(1);
    }
  }

  /** The counter of a request's endpoint. It outlives its calls, so later ones need no lock. */
  @Nullable AtomicInteger countFor(CallRequest request) {
    String endpoint = request.endpoint().orElseGet(() -> "model " + request.model().orElse(""));
    return countByEndpoint.getOrCreate(endpoint, unused -> new AtomicInteger());
  }

  boolean hasCallsTo(String endpoint) {
    AtomicInteger count = countByEndpoint.asMap().get(endpoint);
    return count != null && count.get() > 0;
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

    void remove() {
      entries.remove(this);
    }

    private void abandon() {
      attempt.endAtLastActivity(Ending.ABANDONED);
    }
  }
}
