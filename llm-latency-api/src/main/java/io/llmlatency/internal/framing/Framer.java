package io.llmlatency.internal.framing;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Takes a body piece by piece, and hands on each event as soon as its last byte is there. */
public interface Framer {

  /**
   * Takes {@code bytes[from, to)}.
   *
   * @throws IOException if the rest of the body cannot be framed
   */
  void feed(byte[] bytes, int from, int to) throws IOException;

  /** Hands on what the end of the body completes. */
  default void finish() throws IOException {}

  /** Frees what the garbage collector would be slow to. Nothing may be fed after this. */
  default void release() {}

  /** Receives events. */
  interface Events {

    /** Takes the payload in {@code bytes[from, to)}, trimmed and not empty, for this call only. */
    void event(byte[] bytes, int from, int to);

    /** Called when the framing marks the stream as complete. */
    void terminator();

    /** Called when the framing marks the call as failed. */
    void failure(@Nullable String code);
  }
}
