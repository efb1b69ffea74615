package io.llmlatency.internal.json;

import io.llmlatency.wire.Json;
import java.util.Arrays;

/**
 * Recognises an event that must mean the same as an earlier one, without parsing it.
 *
 * <p>Most chunks of a stream differ from the one before only in values that no format reads: their
 * text, padding or sequence number. Those values are the holes of a template. An event matches if
 * it has the template's bytes everywhere else, and a well-formed value of the same kind in each
 * hole, empty only where the template's was. Anything doubtful does not match.
 */
public final class ChunkTemplate {
  private static final int MAX_TEMPLATE_BYTES = 4_096;
  private static final int MAX_DIGITS = 18;
  private static final int NO_MATCH = -1;

  private byte[] template = new byte[0];
  private int length;

  /** The start and end of each hole, in order. */
  private int[] holes = new int[8];

  private int holeBounds;

  /** Where the event's output begins in the template. */
  private int outputStart;

  private int learnedOutputBytes;
  private int outputBytes;

  /** Returns the length of a string as it is written in its event, or 0 for any other value. */
  public static int textBytes(Json value) {
    if (value instanceof JsonNode node && node.hasText()) {
      byte[] document = node.tree.bytes;
      return Math.max(0, endOfString(document, node.start, document.length) - node.start - 2);
    }
    return 0;
  }

  /**
   * Makes a template of the trimmed event in {@code bytes[from, to)}, once it has been read.
   *
   * @param output the value in the event whose length {@link #outputBytes} follows
   */
  public void learn(Json event, Json output, byte[] bytes, int from, int to) {
    length = 0;
    holeBounds = 0;
    if (to - from > MAX_TEMPLATE_BYTES) {
      return;
    }
    length = to - from;
    learnedOutputBytes = textBytes(output);
    outputStart = learnedOutputBytes > 0 ? ((JsonNode) output).start - from : NO_MATCH;
    if (template.length < length) {
      template = new byte[length];
    }
    System.arraycopy(bytes, from, template, 0, length);
    JsonTree tree = ((JsonNode) event).tree;
    for (int i = 0; i < tree.size; i++) {
      if (tree.nodes[i].isUnreadTextOrNumber()) {
        addHole(tree.nodes[i].start - from);
      }
    }
    // Anthropic pads with spaces before the last brace, so events are compared up to the padding.
    length = endOfContent(template, 0, length);
  }

  /** Whether the trimmed event in {@code bytes[from, to)} matches the template. */
  public boolean matches(byte[] bytes, int from, int to) {
    if (length == 0 || to - from < 2 || bytes[to - 1] != '}') {
      return false;
    }
    int end = endOfContent(bytes, from, to);
    outputBytes = learnedOutputBytes;
    int inTemplate = 0;
    int inEvent = from;
    for (int hole = 0; ; hole += 2) {
      int same = Arrays.mismatch(template, inTemplate, length, bytes, inEvent, end);
      if (same < 0) {
        return true;
      }
      int difference = inTemplate + same;
      while (hole < holeBounds && endsBefore(hole, difference)) {
        hole += 2;
      }
      if (hole == holeBounds || difference < holes[hole]) {
        return false;
      }
      int valueStart = inEvent + holes[hole] - inTemplate;
      inEvent = endOfValue(holes[hole], bytes, valueStart, end);
      if (inEvent == NO_MATCH) {
        return false;
      } else if (holes[hole] == outputStart) {
        outputBytes = inEvent - valueStart - 2;
      }
      inTemplate = holes[hole + 1];
    }
  }

  /** Returns {@link #textBytes} of the output in the event that has just matched. */
  public int outputBytes() {
    return outputBytes;
  }

  /** A number has no closing mark, so a difference just after it may be one more digit. */
  private boolean endsBefore(int hole, int position) {
    return holes[hole + 1] + (template[holes[hole]] == '"' ? 0 : 1) <= position;
  }

  private int endOfValue(int holeStart, byte[] bytes, int start, int end) {
    if (template[holeStart] != '"') {
      return endOfInteger(bytes, start, end);
    }
    int valueEnd = endOfString(bytes, start, end);
    return valueEnd == start + 2 ? NO_MATCH : valueEnd;
  }

  private void addHole(int start) {
    int end = endOfValue(start, template, start, length);
    if (end != NO_MATCH) {
      if (holeBounds == holes.length) {
        holes = Arrays.copyOf(holes, 2 * holeBounds);
      }
      holes[holeBounds++] = start;
      holes[holeBounds++] = end;
    }
  }

  private static int endOfContent(byte[] bytes, int from, int to) {
    int end = ByteScanner.backPastSpaces(bytes, from, to - 1);
    while (end > from && bytes[end - 1] == ' ') {
      end--;
    }
    return end;
  }

  private static int endOfInteger(byte[] bytes, int start, int end) {
    int i = start;
    while (i < end && bytes[i] >= '0' && bytes[i] <= '9') {
      i++;
    }
    int digits = i - start;
    return digits == 0 || digits > MAX_DIGITS || (digits > 1 && bytes[start] == '0') ? NO_MATCH : i;
  }

  private static int endOfString(byte[] bytes, int start, int end) {
    if (start >= end || bytes[start] != '"') {
      return NO_MATCH;
    }
    int i = start + 1;
    while (i != NO_MATCH && (i = ByteScanner.pastPlainText(bytes, i, end)) < end) {
      byte b = bytes[i];
      if (b == '"') {
        return i + 1;
      }
      i = b == '\\' ? endOfEscape(bytes, i, end) : b >= ' ' ? i + 1 : endOfCharacter(bytes, i, end);
    }
    return NO_MATCH;
  }

  private static int endOfEscape(byte[] bytes, int start, int end) {
    if (start + 1 < end && "\"\\/bfnrt".indexOf(bytes[start + 1]) >= 0) {
      return start + 2;
    }
    boolean unicode = start + 6 <= end && bytes[start + 1] == 'u';
    for (int i = start + 2; unicode && i < start + 6; i++) {
      unicode = Character.digit(bytes[i], 16) >= 0;
    }
    return unicode ? start + 6 : NO_MATCH;
  }

  /** Accepts one character of two to four bytes in strict UTF-8. */
  private static int endOfCharacter(byte[] bytes, int start, int end) {
    int size = Integer.numberOfLeadingZeros(~bytes[start] << 24);
    if (size < 2 || size > 4 || start + size > end) {
      return NO_MATCH;
    }
    int codePoint = bytes[start] & (0x7f >> size);
    for (int i = start + 1; i < start + size; i++) {
      if ((bytes[i] & 0xc0) != 0x80) {
        return NO_MATCH;
      }
      codePoint = (codePoint << 6) | (bytes[i] & 0x3f);
    }
    int shortestSize = codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    boolean surrogate =
        codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
    return size == shortestSize && !surrogate && Character.isValidCodePoint(codePoint)
        ? start + size
        : NO_MATCH;
  }
}
