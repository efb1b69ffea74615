package io.llmlatency.internal.framing;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.DataFormatException;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;

/** Inflates a gzip body as it arrives, for clients that hand it on compressed. */
public final class GzipFramer implements Framer {
  private static final int MAX_HEADER_BYTES = 1_024;
  private static final int TRAILER_BYTES = 8;

  private final Framer plain;
  private final Inflater inflater = new Inflater(/* nowrap= */ true);
  private final byte[] inflated = new byte[4_096];
  private final ByteArrayOutputStream header = new ByteArrayOutputStream();
  private boolean inHeader = true;
  private int trailerLeft;

  public GzipFramer(Framer plain) {
    this.plain = plain;
  }

  @Override
  public void feed(byte[] bytes, int from, int to) throws IOException {
    while (from < to) {
      if (trailerLeft > 0) {
        trailerLeft--;
        from++;
      } else if (inHeader) {
        header.write(bytes[from++]);
        inHeader = !headerIsComplete();
      } else {
        from = inflate(bytes, from, to);
      }
    }
  }

  @Override
  public void finish() throws IOException {
    plain.finish();
  }

  @Override
  public void release() {
    inflater.end();
  }

  /** The JDK's stream cannot be fed, but its constructor reads exactly one header. */
  private boolean headerIsComplete() throws IOException {
    if (header.size() > MAX_HEADER_BYTES) {
      throw new IOException("the gzip header does not end");
    }
    try (InputStream unused = new GZIPInputStream(new ByteArrayInputStream(header.toByteArray()))) {
      header.reset();
      return true;
    } catch (EOFException incomplete) {
      return false;
    }
  }

  /** Returns the position of the first byte that was not used. */
  private int inflate(byte[] bytes, int from, int to) throws IOException {
    inflater.setInput(bytes, from, to - from);
    long emitted = inflater.getBytesWritten();
    try {
      for (int size; (size = inflater.inflate(inflated)) > 0; emitted += size) {
        plain.feed(inflated, 0, size);
      }
    } catch (DataFormatException e) {
      plain.feed(inflated, 0, (int) (inflater.getBytesWritten() - emitted));
      throw new IOException("the gzip data is corrupt", e);
    }
    if (!inflater.finished()) {
      return to;
    }
    int next = to - inflater.getRemaining();
    inflater.reset();
    trailerLeft = TRAILER_BYTES;
    inHeader = true; // Some gateways compress each event as a member of its own.
    return next;
  }
}
