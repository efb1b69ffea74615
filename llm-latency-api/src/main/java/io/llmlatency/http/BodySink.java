package io.llmlatency.http;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * Takes the bytes of a body as they pass, from one thread at a time. It neither changes nor keeps
 * what it is given, and never throws.
 */
public abstract class BodySink extends OutputStream {
  private static final int PIECE_BYTES = 8 << 10;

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
    byte[] copy = new byte[Math.min(PIECE_BYTES, buffer.remaining())];
    for (int from = buffer.position(); from < buffer.limit(); from += copy.length) {
      int count = Math.min(copy.length, buffer.limit() - from);
      buffer.get(from, copy, 0, count);
      write(copy, 0, count);
    }
  }

  /** Notes the end of the body. By default this does nothing. */
  @Override
  public void close() {}

  /**
   * Returns a stream that writes each piece to this sink and then to {@code out}. A large write is
   * cut into pieces, so that the sink is never far ahead. Closing the stream closes only {@code
   * out}.
   */
  public final OutputStream tee(OutputStream out) {
    return new FilterOutputStream(out) {
      @Override
      public void write(int oneByte) throws IOException {
        BodySink.this.write(oneByte);
        out.write(oneByte);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; done += PIECE_BYTES) {
          int count = Math.min(PIECE_BYTES, length - done);
          BodySink.this.write(bytes, offset + done, count);
          out.write(bytes, offset + done, count);
        }
      }
    };
  }
}
