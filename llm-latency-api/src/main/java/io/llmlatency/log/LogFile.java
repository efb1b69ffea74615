package io.llmlatency.log;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Appends lines to whichever file a path names now, so it follows a rotation. For one writer. */
final class LogFile implements Closeable {
  private final Path path;
  private volatile OutputStream out;
  private @Nullable Object openIdentity;
  private boolean mayBeMidLine = true;

  LogFile(Path path) throws IOException {
    this.path = path;
    this.openIdentity = identity(path);
    this.out = open(path);
  }

  /** Makes one write of the line, so that processes can share a file. */
  void append(byte[] line) throws IOException {
    reopenIfRotated();
    if (mayBeMidLine && endsMidLine()) {
      out.write('\n');
    }
    mayBeMidLine = true;
    out.write(line);
    mayBeMidLine = false;
  }

  @Override
  public void close() throws IOException {
    out.close();
  }

  /** The identity is read before opening, so a rotation in between is noticed at the next line. */
  private void reopenIfRotated() throws IOException {
    Object identity = identity(path);
    if (identity == null || !identity.equals(openIdentity)) {
      OutputStream rotated = out;
      out = open(path);
      openIdentity = identity;
      mayBeMidLine = true;
      rotated.close();
    }
  }

  /**
   * A crash or a full disk may have left half a line, and the next line must not be joined to it.
   */
  private boolean endsMidLine() throws IOException {
    if (!Files.isRegularFile(path) || !Files.isReadable(path) || Files.size(path) == 0) {
      return false;
    }
    try (RandomAccessFile existing = new RandomAccessFile(path.toFile(), "r")) {
      existing.seek(existing.length() - 1);
      return existing.read() != '\n';
    }
  }

  /** A stream and not a channel, since interrupting the writer would close a channel. */
  private static OutputStream open(Path path) throws IOException {
    return new FileOutputStream(path.toFile(), /* append= */ true);
  }

  /** Returns null for a missing file. Windows has no file keys, but cannot rename an open log. */
  private static @Nullable Object identity(Path path) {
    try {
      Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
      return Objects.requireNonNullElse(key, path);
    } catch (IOException missing) {
      return null;
    }
  }
}
