package io.llmlatency.spring;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps bytes in memory up to a limit, and any more in a temporary file, which is deleted as soon
 * as it is open. If the disk fails, the rest stays in memory. Not thread-safe.
 */
final class Spool extends OutputStream {
  private final int limit;
  private final ByteArrayOutputStream newest = new ByteArrayOutputStream();

  /** Not a channel, which an interrupt would close. One that is never drained is closed by GC. */
  private @Nullable RandomAccessFile file;

  private long bytesInFile;
  private boolean diskFailed;

  Spool(int limit) {
    this.limit = limit;
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    if (diskFailed || length <= limit - newest.size() || !spill(bytes, offset, length)) {
      newest.write(bytes, offset, length);
    }
  }

  /** Returns all the bytes, if they are within the limit. */
  Optional<byte[]> inMemory() {
    return file == null && !diskFailed ? Optional.of(newest.toByteArray()) : Optional.empty();
  }

  /** Writes all the bytes, and closes the file. */
  void drainTo(OutputStream out) throws IOException {
    try (RandomAccessFile oldest = file) {
      if (oldest != null) {
        oldest.seek(0);
        byte[] piece = new byte[64 << 10];
        for (long left = bytesInFile; left > 0; left -= piece.length) {
          int length = (int) Math.min(left, piece.length);
          oldest.readFully(piece, 0, length);
          out.write(piece, 0, length);
        }
      }
    }
    newest.writeTo(out);
  }

  /** Moves what is in memory to the file, and these bytes after it. */
  private boolean spill(byte[] bytes, int offset, int length) {
    try {
      if (file == null) {
        file = openNameless();
      }
      newest.writeTo(new FileOutputStream(file.getFD()));
      file.write(bytes, offset, length);
      bytesInFile += (long) newest.size() + length;
      newest.reset();
    } catch (IOException readOnlyOrFull) {
      diskFailed = true;
    }
    return !diskFailed;
  }

  private static RandomAccessFile openNameless() throws IOException {
    File name = Files.createTempFile("llm-latency", null).toFile();
    try {
      return new RandomAccessFile(name, "rw");
    } finally {
      if (!name.delete()) {
        name.deleteOnExit(); // Windows deletes no open file.
      }
    }
  }
}
