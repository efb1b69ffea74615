package io.llmlatency.internal.json;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Collects a JSON document piece by piece, in bounded memory.
 *
 * <p>A document within the limit is kept as it is. A larger one is shortened as it passes, and
 * stays well-formed: a long string loses its end, and a large array or object its later members.
 * The root keeps all its members, and each level may keep a quarter as much as the one above, so a
 * large value does not crowd out the model or the usage that follows it. Jackson cannot do this,
 * since its non-blocking parser holds each string whole.
 */
public final class JsonBuffer {
  /** Only text that is not JSON, or a root with very many members, gets this far. */
  private static final int MAX_BYTES = 2 << 20;

  private static final int MAX_STRING_BYTES = 1 << 10;
  private static final int MIN_CONTAINER_BYTES = 4 << 10;
  private static final int MAX_BYTES_AFTER_CLEAR = 64 << 10;
  private static final byte[] EMPTY = {};

  private final int limit;
  private byte[] bytes = EMPTY;
  private int size;
  private @Nullable Shortener shortener;

  /** Makes a buffer that keeps up to {@code limit} bytes unchanged. */
  public JsonBuffer(int limit) {
    this.limit = limit;
  }

  /**
   * Adds {@code source[from, to)}.
   *
   * @throws IOException if the document cannot be shortened enough. The buffer is then empty
   */
  public void append(byte[] source, int from, int to) throws IOException {
    if (shortener == null) {
      if (to - from <= limit - size) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
        return;
      }
      int kept = size;
      size = 0;
      shortener = new Shortener();
      shortener.read(bytes, 0, kept); // In place: writing never overtakes reading.
    }
    shortener.read(source, from, to);
  }

  /** The array whose first {@link #size} bytes are the document. */
  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return size;
  }

  /** Empties the buffer for the next document. */
  public void clear() {
    size = 0;
    shortener = null;
    if (bytes.length > MAX_BYTES_AFTER_CLEAR) {
      bytes = EMPTY;
    }
  }

  private void reserve(int count) throws IOException {
    if (count > bytes.length - size) {
      if (count > MAX_BYTES - size) {
        clear();
        throw new IOException("a document cannot be shortened to " + MAX_BYTES + " bytes");
      }
      bytes = Arrays.copyOf(bytes, Math.min(MAX_BYTES, Math.max(size + count, 2 * size)));
    }
  }

  /** Decides for each byte whether it is kept. It checks no syntax: the parser does that later. */
  private final class Shortener {
    /** Where each open container begins, by depth. The root has depth 1. */
    private final int[] containerStart = new int[16];

    private int depth;

    /** The depth of the container whose remaining members are being dropped, or 0. */
    private int cutDepth;

    private boolean inString;
    private int stringStart;
    private boolean stringCut;
    private boolean escaped;
    private int hexDigitsLeft;

    void read(byte[] source, int from, int to) throws IOException {
      for (int i = from; i < to; i++) {
        if (inString && stringCut && !escaped && source[i] != '\\') {
          i = ByteScanner.toQuote(source, i, to);
          if (i == to) {
            return;
          }
        }
        byte b = source[i];
        if ((inString ? keepsInString(b) : keepsOutsideString(b)) && cutDepth == 0) {
          reserve(1);
          bytes[size++] = b;
        }
      }
    }

    private boolean keepsInString(byte b) {
      if (escaped) {
        escaped = false;
        hexDigitsLeft = b == 'u' ? 4 : 0;
        return !stringCut;
      } else if (b == '"') {
        inString = false;
        return true;
      }
      boolean startsCharacter = hexDigitsLeft == 0 && (b & 0xc0) != 0x80;
      stringCut |= startsCharacter && size - stringStart > MAX_STRING_BYTES;
      hexDigitsLeft = Math.max(0, hexDigitsLeft - 1);
      escaped = b == '\\';
      return !stringCut;
    }

    private boolean keepsOutsideString(byte b) {
      switch (b) {
        case '"' -> {
          inString = true;
          stringStart = size;
          stringCut = cutDepth != 0;
          hexDigitsLeft = 0;
        }
        case '{', '[' -> {
          if (++depth < containerStart.length) {
            containerStart[depth] = size;
          }
        }
        case '}', ']' -> {
          cutDepth = depth == cutDepth ? 0 : cutDepth;
          depth = Math.max(0, depth - 1);
        }
        case ',' -> cutDepth = cutDepth == 0 && isContainerFull() ? depth : cutDepth;
        default -> {}
      }
      return b != ' ' && b != '\n' && b != '\r' && b != '\t';
    }

    /** A container too deep to be tracked is full from the start: no format looks that deep. */
    private boolean isContainerFull() {
      if (depth < 2 || depth >= containerStart.length) {
        return depth >= 2;
      }
      return size - containerStart[depth]
          > Math.max(MIN_CONTAINER_BYTES, limit >> (2 * (depth - 2)));
    }
  }
}
