package io.llmlatency.http;

import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * Takes the bytes of a body as they pass, from one thread at a time. It neither changes nor keeps
 * what it is given, and never throws. Closing it does nothing.
 */
public abstract class BodySink extends OutputStream {
  private static final int COPY_BYTES = 8 << 10;

  /** For subclasses. */
  protected BodySink() {}

  @Override
  public abstract void write(byte[] bytes, int offset, int length);

  @Override
  public final void write(byte[] bytes) {
    write(bytes, 0, bytes.length);
  }

  @Override
  public final void write(int oneByte) {
    write(new byte[] {(byte) oneByte});
  }

  /** Takes a buffer's remaining bytes, without moving its position. */
  public final void write(ByteBuffer buffer) {
    if (buffer.hasArray()) {
      write(buffer.array(), buffer.arrayOffset() + buffer.position(), buffer.remaining());
      return;
    }
    byte[] copy = new byte[Math.min(COPY_BYTES, buffer.remaining())];
    for (int from = buffer.position(); from < buffer.limit(); from += copy.length) {
      int count = Math.min(copy.length, buffer.limit() - from);
      buffer.get(from, copy, 0, count);
      write(copy, 0, count);
    }
  }
}
