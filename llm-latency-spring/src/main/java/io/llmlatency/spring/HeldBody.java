package io.llmlatency.spring;

import io.llmlatency.guard.HttpGuard;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.http.StreamingHttpOutputMessage.Body;

/** A blocking request's body that has been written to memory, for a guard to read. */
final class HeldBody implements Body {
  final byte[] bytes;

  HeldBody(byte[] bytes) {
    this.bytes = bytes;
  }

  /**
   * Writes a body, which may be possible only once: a value can hold a {@code Stream}. Returns it
   * held, or if it is too large or fails, a body that first gives the client just what happened.
   */
  static Body write(Body body) {
    Spool spool = new Spool(HttpGuard.MAX_BODY_BYTES);
    try {
      body.writeTo(spool);
    } catch (IOException | RuntimeException failure) {
      return new Replay(body, spool, failure);
    }
    return spool.inMemory().<Body>map(HeldBody::new).orElseGet(() -> new Replay(body, spool, null));
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    out.write(bytes);
  }

  @Override
  public boolean repeatable() {
    return true;
  }

  /** A client that retries writes the body itself, as it would have. */
  private static final class Replay implements Body {
    private final Body body;
    private final AtomicReference<@Nullable Spool> unsent;
    private final @Nullable Exception failure;

    Replay(Body body, Spool written, @Nullable Exception failure) {
      this.body = body;
      this.unsent = new AtomicReference<>(written);
      this.failure = failure;
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
      Spool written = unsent.getAndSet(null);
      if (written == null) {
        body.writeTo(out);
        return;
      }
      written.drainTo(out);
      if (failure instanceof IOException checked) {
        throw checked;
      } else if (failure instanceof RuntimeException unchecked) {
        throw unchecked;
      }
    }

    @Override
    public boolean repeatable() {
      return body.repeatable();
    }
  }
}
