package io.llmlatency.spring;

import io.llmlatency.guard.HttpGuard;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.StreamingHttpOutputMessage.Body;

/** A blocking request's body that has been written to memory, for a guard to read. */
final class HeldBody implements Body {
  final byte[] bytes;

  HeldBody(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Returns null if the body is too large, or fails. Writing it again is then up to the client. */
  static @Nullable HeldBody of(Body body) {
    ByteArrayOutputStream memory = new ByteArrayOutputStream();
    try {
      body.writeTo(
          new OutputStream() {
            @Override
            public void write(int oneByte) throws IOException {
              write(new byte[] {(byte) oneByte});
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
              if (length > HttpGuard.MAX_BODY_BYTES - memory.size()) {
                throw new IOException("too large to hold");
              }
              memory.write(bytes, offset, length);
            }
          });
      return new HeldBody(memory.toByteArray());
    } catch (IOException | RuntimeException notHeld) {
      return null;
    }
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    out.write(bytes);
  }

  @Override
  public boolean repeatable() {
    return true;
  }
}
