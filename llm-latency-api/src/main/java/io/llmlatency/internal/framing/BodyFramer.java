package io.llmlatency.internal.framing;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Picks the framing by the body's first byte, since gateways mislabel content types. */
public final class BodyFramer implements Framer {
  private final Events events;
  private @Nullable Framer chosen;
  private byte firstByte;

  public BodyFramer(Events events) {
    this.events = events;
  }

  @Override
  public void feed(byte[] bytes, int from, int to) throws IOException {
    if (chosen == null) {
      while (from < to && (Payloads.isSpace(bytes[from]) || isOfByteOrderMark(bytes[from]))) {
        from++;
      }
      if (from == to) {
        return;
      }
      firstByte = bytes[from];
      chosen =
          switch (firstByte) {
            case '{', '[' -> new JsonFramer(events);
            case 0, 1 -> new AwsFramer(events); // The high byte of a length under 32 MiB.
            default -> new SseFramer(events);
          };
    }
    chosen.feed(bytes, from, to);
  }

  @Override
  public void finish() throws IOException {
    if (chosen != null) {
      chosen.finish();
    }
  }

  /** Whether the body is bare JSON objects, of which one alone is a whole answer. */
  public boolean isBareObjects() {
    return firstByte == '{';
  }

  /** Whether the body has begun with text other than JSON. */
  public boolean isOtherText() {
    return chosen instanceof SseFramer;
  }

  private static boolean isOfByteOrderMark(byte b) {
    return b == (byte) 0xef || b == (byte) 0xbb || b == (byte) 0xbf;
  }
}
