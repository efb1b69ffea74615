package io.llmlatency.internal.recording;

/**
 * Detects that a spliterator is advanced by a stream's loop for operations that may stop early, and
 * not by an iterator. Only a method's name on the stack shows this. If the name changes, elements
 * are pulled as for an iterator, and {@code LazyStreamTest} fails.
 */
final class ShortCircuitDetector {
  private ShortCircuitDetector() {}

  static boolean isCaller() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .filter(frame -> frame.getClassName().startsWith("java.util.stream."))
                    .findFirst())
        .filter(frame -> frame.getMethodName().equals("forEachWithCancel"))
        .isPresent();
  }
}
