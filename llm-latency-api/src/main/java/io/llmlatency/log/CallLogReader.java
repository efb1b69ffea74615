package io.llmlatency.log;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.llmlatency.call.Evidence;
import io.llmlatency.internal.json.ByteScanner;
import java.io.CharConversionException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads a call log line by line, in constant memory. Not thread-safe. */
public final class CallLogReader implements Closeable {
  private static final int MAX_LINE_BYTES = 1 << 20;

  private final Path file;
  private final InputStream in;
  private final Consumer<String> warnings;
  private byte[] buffer = new byte[1 << 15];
  private int start;
  private int end;
  private long lineNumber;

  private CallLogReader(Path file, Consumer<String> warnings) throws IOException {
    this.file = file;
    this.in = Files.newInputStream(file);
    this.warnings = warnings;
  }

  /**
   * Opens a log, which is UTF-8.
   *
   * @param warnings told of a half-written last line, which is skipped
   */
  public static CallLogReader open(Path file, Consumer<String> warnings) throws IOException {
    return new CallLogReader(file, warnings);
  }

  /**
   * Returns the next call's evidence, or nothing at the end. Blank lines are skipped.
   *
   * @throws BadLineException for a line that is not a call, after which reading may go on
   * @throws IOException if the file cannot be read, or has a line of more than 1 MiB
   */
  public Optional<Evidence> next() throws IOException {
    for (int lineEnd = nextLineEnd(); start < end; lineEnd = nextLineEnd()) {
      int from = start;
      boolean unterminated = lineEnd == end;
      start = unterminated ? end : lineEnd + 1;
      lineNumber++;
      try {
        Evidence call = LineParser.parse(buffer, from, lineEnd);
        if (call != null) {
          return Optional.of(call);
        }
      } catch (LineParser.InvalidCall e) {
        throw new BadLineException(place() + e.getMessage());
      } catch (JsonProcessingException | CharConversionException quotesTheLine) {
        if (!unterminated || buffer[from] != '{') {
          throw new BadLineException(place() + "not a whole JSON object in UTF-8");
        }
        warnings.accept(place() + "the last line is half-written, and was skipped");
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** Returns the position of the next line break, or the end of the file's last bytes. */
  private int nextLineEnd() throws IOException {
    for (int i = start; ; i++) {
      i = ByteScanner.toControl(buffer, i, end);
      if (i == end) {
        i -= start;
        if (!refill()) {
          return end;
        }
      }
      if (buffer[i] == '\n') {
        return i;
      }
    }
  }

  private boolean refill() throws IOException {
    System.arraycopy(buffer, start, buffer, 0, end - start);
    end -= start;
    start = 0;
    if (end > MAX_LINE_BYTES) {
      throw new IOException("line " + (lineNumber + 1) + " is longer than 1 MiB");
    } else if (end == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * end, MAX_LINE_BYTES + 1));
    }
    int read = in.read(buffer, end, buffer.length - end);
    end += Math.max(0, read);
    return read > 0;
  }

  private String place() {
    return file + ":" + lineNumber + ": ";
  }
}
