package io.llmlatency.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets a command finish its report after Ctrl-C: the JVM exits only once this is closed. */
final class Interrupts implements AutoCloseable {
  private static final long TIMEOUT_SECONDS = 30;

  private final CountDownLatch finished = new CountDownLatch(1);
  private final Thread hook;

  /** Runs {@code stop} when the process is told to end. */
  Interrupts(Runnable stop) {
    this.hook = new Thread(() -> stopAndWait(stop), "llm-latency-interrupt");
    Runtime.getRuntime().addShutdownHook(hook);
  }

  @Override
  public void close() {
    finished.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is running, and the latch has just released it.
    }
  }

  private void stopAndWait(Runnable stop) {
    stop.run();
    try {
      if (!finished.await(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        System.err.println("llm-latency: gave up waiting for the report");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
