package io.llmlatency.internal.recording;

import io.llmlatency.http.BodySink;
import io.llmlatency.internal.json.JsonBuffer;
import io.llmlatency.internal.json.JsonReader;
import io.llmlatency.wire.Json;
import java.io.IOException;
import java.util.function.Predicate;
import java.util.zip.CRC32C;

/** Keeps enough of a request's body to find its model and settings, whatever its size. */
final class RequestBodyCopy extends BodySink {
  private static final int MAX_UNSHORTENED_BYTES = 32 << 10;

  private enum Content {
    BLANK,
    JSON_OBJECT,
    OTHER,
    UNREADABLE
  }

  private final JsonBuffer json = new JsonBuffer(MAX_UNSHORTENED_BYTES);
  private final CRC32C checksum = new CRC32C();
  private volatile Content content = Content.BLANK;
  private long size;

  @Override
  public void write(byte[] bytes, int offset, int length) {
    size += length;
    checksum.update(bytes, offset, length);
    int from = offset;
    int to = offset + length;
    while (content == Content.BLANK && from < to) {
      if (isSpaceOrByteOrderMark(bytes[from])) {
        from++;
      } else {
        content = bytes[from] == '{' ? Content.JSON_OBJECT : Content.OTHER;
      }
    }
    if (content == Content.JSON_OBJECT) {
      try {
        json.append(bytes, from, to);
      } catch (IOException tooLarge) {
        content = Content.UNREADABLE;
      }
    }
  }

  /** The size of the whole body. */
  long size() {
    return size;
  }

  /** The same for equal bodies, and almost never for others. */
  long checksum() {
    return (size << Integer.SIZE) | checksum.getValue();
  }

  /** Whether the first bytes have shown a form, a file or anything else but a JSON object. */
  boolean isNotJson() {
    return content == Content.OTHER;
  }

  /**
   * Shows the body to a reader. Content that is not JSON parses as an empty object, which is no LLM
   * call. Malformed or oversized JSON is absent, since it may still hold a prompt.
   */
  boolean test(Predicate<Json> reader) {
    return switch (content) {
      case JSON_OBJECT -> JsonReader.read(json.bytes(), 0, json.size(), reader::test);
      case BLANK, OTHER -> reader.test(JsonReader.parse("{}"));
      case UNREADABLE -> reader.test(JsonReader.absent());
    };
  }

  private static boolean isSpaceOrByteOrderMark(byte b) {
    return " \t\r\n\u00ef\u00bb\u00bf".indexOf(Byte.toUnsignedInt(b)) >= 0;
  }
}
