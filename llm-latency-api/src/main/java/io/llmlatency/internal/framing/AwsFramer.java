package io.llmlatency.internal.framing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.internal.json.JsonReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Objects;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Amazon's binary event stream. A frame is its length, the length of its headers, a checksum of
 * those two, the headers, the payload and a checksum of it all.
 *
 * @see <a href="https://smithy.io/2.0/aws/amazon-eventstream.html">The specification</a>
 */
final class AwsFramer implements Framer {
  private static final int PRELUDE_BYTES = 12;
  private static final int CHECKSUM_BYTES = 4;

  private static final int USUAL_FRAME_BYTES = 1 << 10;

  /** A frame is held whole, as the SDK holds it too, since its payload may be in base64. */
  private static final int MAX_FRAME_BYTES = 8 << 20;

  private static final int PREFIXED = -1;

  /** The size of a header's value by its type. Bytes and strings are prefixed with theirs. */
  private static final int[] VALUE_BYTES = {0, 0, 1, 2, 4, 8, PREFIXED, PREFIXED, 8, 16};

  private static final byte[] MESSAGE_TYPE = ":message-type".getBytes(UTF_8);
  private static final byte[] EVENT_TYPE = ":event-type".getBytes(UTF_8);
  private static final byte[] EXCEPTION_TYPE = ":exception-type".getBytes(UTF_8);
  private static final byte[] ERROR_CODE = ":error-code".getBytes(UTF_8);
  private static final byte[] EXCEPTION = "exception".getBytes(UTF_8);
  private static final byte[] ERROR = "error".getBytes(UTF_8);
  private static final byte[] CHUNK = "chunk".getBytes(UTF_8);

  private final Events events;
  private final CRC32 checksum = new CRC32();
  private byte[] frame = new byte[USUAL_FRAME_BYTES];
  private int size;
  private int needed = PRELUDE_BYTES;
  private int valueStart;
  private int valueEnd;

  AwsFramer(Events events) {
    this.events = events;
  }

  @Override
  public void feed(byte[] bytes, int from, int to) throws IOException {
    while (from < to) {
      int end = from + Math.min(to - from, needed - size);
      System.arraycopy(bytes, from, frame, size, end - from);
      size += end - from;
      from = end;
      if (size == needed) {
        verifyChecksum();
        if (needed == PRELUDE_BYTES) {
          needed = frameLength();
          frame = needed > frame.length ? Arrays.copyOf(frame, needed) : frame;
        } else {
          readFrame();
          frame = size > USUAL_FRAME_BYTES ? new byte[USUAL_FRAME_BYTES] : frame;
          size = 0;
          needed = PRELUDE_BYTES;
        }
      }
    }
  }

  private void verifyChecksum() throws IOException {
    int end = size - CHECKSUM_BYTES;
    checksum.reset();
    checksum.update(frame, 0, end);
    require((int) checksum.getValue() == unsigned(end, CHECKSUM_BYTES));
  }

  private int frameLength() throws IOException {
    int length = unsigned(0, Integer.BYTES);
    require(length > PRELUDE_BYTES && length <= MAX_FRAME_BYTES);
    require(headersLength() >= 0 && headersLength() <= length - PRELUDE_BYTES - CHECKSUM_BYTES);
    return length;
  }

  private int headersLength() {
    return unsigned(Integer.BYTES, Integer.BYTES);
  }

  private void readFrame() throws IOException {
    int payload = PRELUDE_BYTES + headersLength();
    int end = size - CHECKSUM_BYTES;
    if (hasHeader(EVENT_TYPE, CHUNK)) {
      unwrapChunk(payload, end);
    } else if (hasHeader(MESSAGE_TYPE, EXCEPTION)) {
      events.failure(header(EXCEPTION_TYPE));
    } else if (hasHeader(MESSAGE_TYPE, ERROR)) {
      events.failure(header(ERROR_CODE));
    } else {
      Payloads.emit(frame, payload, end, events);
    }
  }

  /** InvokeModel carries the model's own event inside another, in base64. */
  private void unwrapChunk(int from, int to) throws IOException {
    String encoded = JsonReader.read(frame, from, to, chunk -> chunk.get("bytes").text());
    try {
      byte[] event = Base64.getDecoder().decode(Objects.requireNonNullElse(encoded, ""));
      Payloads.emit(event, 0, event.length, events);
    } catch (IllegalArgumentException e) {
      throw new IOException("a chunk is not base64", e);
    }
  }

  private boolean hasHeader(byte[] name, byte[] value) throws IOException {
    return findHeader(name) && Arrays.equals(frame, valueStart, valueEnd, value, 0, value.length);
  }

  private @Nullable String header(byte[] name) throws IOException {
    return findHeader(name) ? new String(frame, valueStart, valueEnd - valueStart, UTF_8) : null;
  }

  /** Sets {@link #valueStart} and {@link #valueEnd} to the header's value, if it is there. */
  private boolean findHeader(byte[] name) throws IOException {
    int end = PRELUDE_BYTES + headersLength();
    for (int next = PRELUDE_BYTES; next < end; ) {
      int nameStart = next + 1;
      int nameEnd = nameStart + unsigned(next, 1);
      require(nameEnd < end && unsigned(nameEnd, 1) < VALUE_BYTES.length);
      int length = VALUE_BYTES[unsigned(nameEnd, 1)];
      valueStart = nameEnd + 1 + (length == PREFIXED ? Short.BYTES : 0);
      next = valueStart + (length == PREFIXED ? unsigned(nameEnd + 1, Short.BYTES) : length);
      require(next <= end);
      if (Arrays.equals(frame, nameStart, nameEnd, name, 0, name.length)) {
        valueEnd = next;
        return true;
      }
    }
    return false;
  }

  private int unsigned(int start, int length) {
    int value = 0;
    for (int i = start; i < start + length; i++) {
      value = (value << Byte.SIZE) | Byte.toUnsignedInt(frame[i]);
    }
    return value;
  }

  private static void require(boolean wellFormed) throws IOException {
    if (!wellFormed) {
      throw new IOException("a frame is corrupt or too large");
    }
  }
}
