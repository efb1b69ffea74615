package io.llmlatency.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.llmlatency.call.Evidence;
import io.llmlatency.internal.json.ByteScanner;
import java.io.CharConversionException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Reads a call log line by line, in constant memory. Not thread-safe. */
public final class CallLogReader implements Closeable {
  private static final int MAX_LINE_BYTES = 1 << 20;
  private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};
  private static final Pattern INDENTED_JSON = Pattern.compile("\\{\\r?\\n[ \\t]+\"");

  private final String name;
  private final InputStream in;
  private final Consumer<String> warnings;
  private byte[] buffer = new byte[1 << 15];
  private int start;
  private int end;
  private int callStart;
  private int callEnd;
  private long lineNumber = 1;
  private boolean inOverlongLine;

  private CallLogReader(String name, InputStream in, Consumer<String> warnings) {
    this.name = name;
    this.in = in;
    this.warnings = warnings;
  }

  /**
   * Opens a log, which is UTF-8 and may be gzipped.
   *
   * @param warnings told of each half-written line, which is skipped
   */
  public static CallLogReader open(Path file, Consumer<String> warnings) throws IOException {
    return open(Files.newInputStream(file), file.toString(), warnings);
  }

  /**
   * Reads a log from a stream, which the reader closes.
   *
   * @param name what messages call the log
   * @param warnings told of each half-written line, which is skipped
   */
  public static CallLogReader open(InputStream in, String name, Consumer<String> warnings)
      throws IOException {
    try {
      return new CallLogReader(name, uncompressed(in), warnings);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /**
   * Returns the next call's evidence, or nothing at the end. Blank lines are skipped.
   *
   * @throws BadLineException for a line that is not a call or is longer than 1 MiB, after which
   *     reading may go on
   * @throws IOException if the file cannot be read
   */
  public Optional<Evidence> next() throws IOException {
    for (int lineEnd = nextLineEnd(); start < end; lineEnd = nextLineEnd()) {
      int from = start;
      boolean isLast = lineEnd == end;
      boolean skipped = inOverlongLine;
      inOverlongLine = false;
      start = isLast ? end : lineEnd + 1;
      lineNumber++;
      try {
        Evidence call = skipped ? null : LineDraft.parse(buffer, from, lineEnd);
        if (call != null) {
          callStart = from;
          callEnd = lineEnd;
          return Optional.of(call);
        }
      } catch (ValueReader.InvalidCall e) {
        skipIfTorn(from, lineEnd, String.valueOf(e.getMessage()));
      } catch (JsonProcessingException | CharConversionException malformed) {
        // Its message is not passed on, since it quotes the line.
        if (isLast && buffer[from] == '{' && TornLine.length(buffer, from, lineEnd) == 0) {
          warnOfTornLine(isLast);
        } else {
          skipIfTorn(from, lineEnd, "not a whole JSON object in UTF-8");
        }
      }
    }
    return Optional.empty();
  }

  /** Returns the text of the call that {@link #next} has just returned, without its line feed. */
  public byte[] line() {
    return Arrays.copyOfRange(buffer, callStart, callEnd);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private void skipIfTorn(int from, int lineEnd, String fault) throws BadLineException {
    if (lineNumber == 2 && opensIndentedJson(from)) {
      throw new BadLineException(
          name
              + ": not a call log, which has one call on each line,"
              + " but indented JSON such as a floor file or a report");
    }
    int torn = TornLine.length(buffer, from, lineEnd);
    if (torn == 0) {
      throw new BadLineException(place(lineNumber - 1) + fault);
    }
    warnOfTornLine(from + torn == end);
    // What follows on the same line is read next.
    start = from + torn;
    lineNumber--;
  }

  /** A brace alone could be a torn line, but no call follows one with an indented name. */
  private boolean opensIndentedJson(int from) {
    return INDENTED_JSON.matcher(new String(buffer, from, end - from, ISO_8859_1)).lookingAt();
  }

  private void warnOfTornLine(boolean isLast) {
    warnings.accept(
        place(lineNumber - 1)
            + (isLast ? "the last" : "the")
            + " line is half-written, and was skipped");
  }

  /** Returns the position of the next line break, or the end of the file's last bytes. */
  private int nextLineEnd() throws IOException {
    for (int i = start; ; i++) {
      i = ByteScanner.toControl(buffer, i, end);
      if (i == end) {
        if (inOverlongLine) {
          start = end;
        }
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
      inOverlongLine = true;
      throw new BadLineException(place(lineNumber) + "the line is longer than 1 MiB");
    } else if (end == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * end, MAX_LINE_BYTES + 1));
    }
    int read = in.read(buffer, end, buffer.length - end);
    end += Math.max(0, read);
    return read > 0;
  }

  private String place(long line) {
    return name + ":" + line + ": ";
  }

  private static InputStream uncompressed(InputStream source) throws IOException {
    PushbackInputStream in =
        new PushbackInputStream(source, GZIP_MAGIC.length) {
          /** Otherwise gzip takes a pause in a pipe, between two joined files, for the end. */
          @Override
          public int available() {
            return 1;
          }
        };
    byte[] first = in.readNBytes(GZIP_MAGIC.length);
    in.unread(first);
    return Arrays.equals(first, GZIP_MAGIC) ? new GZIPInputStream(in, 1 << 15) : in;
  }
}
