package io.llmlatency.log;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.TurnRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A listener that appends each call to a file. If the file is renamed or deleted, the next call
 * goes to a new one at the same path.
 *
 * <p>A turn's figures go on the line of its last call. So the latest call of a turn is written when
 * the next one ends, or the turn does.
 *
 * <p>A daemon thread writes, so a slow or full disk never delays a call: what cannot be written is
 * dropped, counted, and logged once. The thread lives only while there is something to write.
 * Closing the log, or the JVM's exit, waits up to three seconds for the calls that are pending.
 */
public final class CallLog implements CallListener, AutoCloseable {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");
  private static final int MAX_PENDING_CALLS = 8_192;
  private static final int MAX_HELD_CALLS = 16_384;
  private static final long IDLE_MILLIS = 200;
  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(3);

  private final Path path;
  private final LogFile file;
  private final ThreadPoolExecutor writer;
  private final Thread exitHook = new Thread(null, this::flush, "llm-latency-log-flush", 0, false);
  private final Map<String, CallRecord> latestOfTurn = new ConcurrentHashMap<>();
  private final AtomicLong received = new AtomicLong();
  private final AtomicLong written = new AtomicLong();
  private final AtomicLong dropped = new AtomicLong();
  private final AtomicBoolean warned = new AtomicBoolean();
  private volatile boolean flushTimedOut;
  private volatile @Nullable Thread writerThread;

  private CallLog(Path path) throws IOException {
    this.path = path;
    this.file = new LogFile(path);
    this.writer =
        new ThreadPoolExecutor(
            1,
            1,
            IDLE_MILLIS,
            TimeUnit.MILLISECONDS,
            new LinkedBlockingQueue<>(MAX_PENDING_CALLS + MAX_HELD_CALLS),
            this::newWriterThread);
    writer.allowCoreThreadTimeOut(true);
  }

  /** Opens a log to append to, and creates the file if need be. */
  public static CallLog open(Path file) throws IOException {
    CallLog log = new CallLog(file);
    unlessExiting(() -> Runtime.getRuntime().addShutdownHook(log.exitHook));
    return log;
  }

  @Override
  public void onCall(CallRecord call) {
    // The rest of the queue is for the held calls, which closing releases all at once.
    if (writer.getQueue().size() >= MAX_PENDING_CALLS) {
      received.incrementAndGet();
      drop("the disk is too slow");
      return;
    }
    Optional<String> turn = call.request().turnId();
    boolean holds = turn.isPresent() && latestOfTurn.size() < MAX_HELD_CALLS;
    CallRecord due = holds ? latestOfTurn.put(turn.orElseThrow(), call) : call;
    if (due != null) {
      submit(due, due.timeline().endedTurn());
    }
    if (writer.isShutdown()) {
      releaseAll();
    }
  }

  @Override
  public void onTurn(TurnRecord turn) {
    release(turn.id(), Optional.of(turn));
  }

  private void release(String turnId, Optional<TurnRecord> turn) {
    CallRecord last = latestOfTurn.remove(turnId);
    if (last != null) {
      submit(last, turn);
    }
  }

  private void submit(CallRecord call, Optional<TurnRecord> turn) {
    received.incrementAndGet();
    try {
      writer.execute(() -> write(call, turn));
    } catch (RejectedExecutionException e) {
      drop("it is closed, or the disk is too slow");
    }
  }

  /** Returns how many calls were not written, including those that closing gave up on. */
  public long droppedCount() {
    return flushTimedOut ? received.get() - written.get() : dropped.get();
  }

  /** Writes what is pending, for up to three seconds, and closes the file. */
  @Override
  public void close() throws IOException {
    releaseAll();
    writer.shutdown();
    flush();
    writer.shutdownNow();
    unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(exitHook));
    try (file) {
      Thread last = writerThread;
      if (last != null) {
        last.join(IDLE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void releaseAll() {
    latestOfTurn.keySet().forEach(id -> release(id, Optional.empty()));
  }

  /** Waits for the calls so far. The log stays open: other shutdown hooks may still make calls. */
  private void flush() {
    releaseAll();
    long target = received.get();
    long start = System.nanoTime();
    while (!flushTimedOut && written.get() + dropped.get() < target) {
      if (System.nanoTime() - start > FLUSH_TIMEOUT.toNanos()) {
        flushTimedOut = true;
        warnOnce("writing is blocked, and " + droppedCount() + " calls were not written");
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
  }

  private void write(CallRecord call, Optional<TurnRecord> turn) {
    try {
      file.append(CallLogFormat.line(call, turn));
      written.incrementAndGet();
    } catch (IOException | RuntimeException e) {
      drop(e.toString());
    }
  }

  private void drop(String reason) {
    dropped.incrementAndGet();
    warnOnce(reason);
  }

  private void warnOnce(String reason) {
    if (!warned.getAndSet(true)) {
      LOG.log(System.Logger.Level.WARNING, "Calls are missing from {0}: {1}", path, reason);
    }
  }

  private Thread newWriterThread(Runnable work) {
    Thread created = new Thread(null, work, "llm-latency-call-log", 0, false);
    created.setDaemon(true);
    writerThread = created;
    return created;
  }

  private static void unlessExiting(Runnable changeOfHooks) {
    try {
      changeOfHooks.run();
    } catch (IllegalStateException exiting) {
      // The hooks are already running, and can no longer be changed.
    }
  }
}
