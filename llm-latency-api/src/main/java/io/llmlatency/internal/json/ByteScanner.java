package io.llmlatency.internal.json;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Skips ordinary bytes eight at a time. Each method may stop short by up to seven bytes, but never
 * passes one that matters, so the caller goes on byte by byte.
 */
public final class ByteScanner {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private ByteScanner() {}

  /** Skips towards the first control character, such as a line end. */
  public static int toControl(byte[] bytes, int from, int to) {
    int i = from;
    for (; i <= to - Long.BYTES; i += Long.BYTES) {
      long found = below(' ', (long) WORDS.get(bytes, i));
      if (found != 0) {
        return i + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    return i;
  }

  /** Skips towards the first quote, backslash or line feed. */
  public static int toStringDelimiter(byte[] bytes, int from, int to) {
    int i = from;
    for (; i <= to - Long.BYTES; i += Long.BYTES) {
      long word = (long) WORDS.get(bytes, i);
      long found = equal('"', word) | equal('\\', word) | equal('\n', word);
      if (found != 0) {
        return i + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    return i;
  }

  /** Skips towards the first quote, or the backslashes just before it. */
  static int toQuote(byte[] bytes, int from, int to) {
    int i = from;
    for (; i <= to - Long.BYTES; i += Long.BYTES) {
      long found = equal('"', (long) WORDS.get(bytes, i));
      if (found != 0) {
        i += Long.numberOfTrailingZeros(found) / Byte.SIZE;
        break;
      }
    }
    while (i > from && bytes[i - 1] == '\\') {
      i--;
    }
    return i;
  }

  /** Skips ASCII that stands for itself in a string. The result may lie beyond {@code to}. */
  static int pastPlainText(byte[] bytes, int from, int to) {
    int i = from;
    for (; i < to && i <= bytes.length - Long.BYTES; i += Long.BYTES) {
      long word = (long) WORDS.get(bytes, i);
      long found = below(' ', word) | equal('"', word) | equal('\\', word) | (word & HIGH_BITS);
      if (found != 0) {
        return i + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    return i;
  }

  /** Skips backwards from {@code to}. */
  static int backPastSpaces(byte[] bytes, int from, int to) {
    int end = to;
    for (; end - Long.BYTES >= from; end -= Long.BYTES) {
      long others = (long) WORDS.get(bytes, end - Long.BYTES) ^ (' ' * EACH_BYTE);
      if (others != 0) {
        return end - Long.numberOfLeadingZeros(others) / Byte.SIZE;
      }
    }
    return end;
  }

  /** Sets the high bit of the first byte below the bound. Later bytes may be marked wrongly. */
  private static long below(int bound, long word) {
    return (word - bound * EACH_BYTE) & ~word & HIGH_BITS;
  }

  private static long equal(char value, long word) {
    return below(1, word ^ (value * EACH_BYTE));
  }
}
