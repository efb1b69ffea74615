package io.llmlatency.internal.framing;

import io.llmlatency.internal.json.JsonBuffer;

/** What the framers share in collecting an event's payload and passing it on. */
final class Payloads {
  /** A final event may repeat the whole answer, images included. Beyond this, it is shortened. */
  private static final int MAX_UNSHORTENED_BYTES = 256 << 10;

  private Payloads() {}

  /** Returns a buffer for an event that arrives in pieces. Most are read where they lie. */
  static JsonBuffer newBuffer() {
    return new JsonBuffer(MAX_UNSHORTENED_BYTES);
  }

  /** Emits the buffer's content, and empties it. */
  static void flush(JsonBuffer buffer, Framer.Events events) {
    emit(buffer.bytes(), 0, buffer.size(), events);
    buffer.clear();
  }

  /** Passes on {@code bytes[from, to)}, trimmed, unless it is blank. */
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
