package io.llmlatency.internal.recording;

/**
 * Detects the thread of a {@link java.lang.ref.Cleaner}, by names that the JDK does not promise. If
 * they change, a stream that an SDK's cleaner closes is recorded as cancelled, not as abandoned.
 */
final class CleanerThreads {
  private CleanerThreads() {}

  static boolean isCurrent() {
    Thread thread = Thread.currentThread();
    return thread.getClass().getName().startsWith("jdk.internal.")
        && thread.getName().startsWith("Cleaner-");
  }
}
