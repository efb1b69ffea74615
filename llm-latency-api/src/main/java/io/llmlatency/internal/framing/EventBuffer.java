package io.llmlatency.internal.framing;

import java.io.IOException;
import java.util.Arrays;

/** The bytes of the event that is being assembled. */
final class EventBuffer {
  /** A final event may repeat the whole answer, images included. */
  static final int MAX_BYTES = 32 << 20;

  private static final byte[] NO_BYTES = {};
  private static final int MAX_BYTES_KEPT = 64 << 10;

  /** Most events arrive whole and are read where they lie, so this starts empty. */
  byte[] bytes = NO_BYTES;

  int size;

  void append(byte[] source, int from, int to) throws IOException {
    int needed = size + to - from;
    if (needed > bytes.length) {
      if (needed > MAX_BYTES) {
        clear(); // The call goes on, and would keep all this.
        throw new IOException("an event is larger than " + MAX_BYTES + " bytes");
      }
      bytes = Arrays.copyOf(bytes, Math.min(MAX_BYTES, Math.max(needed, 2 * bytes.length)));
    }
    System.arraycopy(source, from, bytes, size, to - from);
    size = needed;
  }

  /** Hands on the content, unless it is blank, and empties the buffer. */
  void flushTo(Framer.Events events) {
    emit(bytes, 0, size, events);
    clear();
  }

  void clear() {
    size = 0;
    if (bytes.length > MAX_BYTES_KEPT) {
      bytes = NO_BYTES;
    }
  }

  /** Hands on {@code bytes[from, to)}, trimmed, unless it is blank. */
  static void emit(byte[] bytes, int from, int to, Framer.Events events) {
    while (from < to && isSpace(bytes[from])) {
      from++;
    }
    while (from < to && isSpace(bytes[to - 1])) {
      to--;
    }
    if (from < to) {
      events.event(bytes, from, to);
    }
  }

  static boolean isSpace(byte b) {
    return b == ' ' || b == '\n' || b == '\r' || b == '\t';
  }
}
