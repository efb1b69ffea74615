package io.llmlatency.internal.framing;

import io.llmlatency.internal.json.ByteScanner;
import io.llmlatency.internal.json.JsonBuffer;
import java.io.IOException;

/** JSON objects one after another: a whole answer, JSON Lines, or the elements of one array. */
final class JsonFramer implements Framer {
  private final Events events;
  private final JsonBuffer buffer = Payloads.newBuffer();
  private int depth;
  private boolean inString;
  private boolean escaped;
  private boolean valueMayStart;

  JsonFramer(Events events) {
    this.events = events;
  }

  @Override
  public void feed(byte[] bytes, int from, int to) throws IOException {
    int eventStart = from;
    for (int i = from; i < to; i++) {
      if (inString && !escaped) {
        i = Math.min(to - 1, ByteScanner.toStringDelimiter(bytes, i, to));
      }
      byte b = bytes[i];
      if (depth > 0 && breaksOff(b)) {
        endEvent(bytes, eventStart, i);
      }
      if (depth == 0) {
        betweenEvents(b);
        eventStart = i;
      } else if (inString) {
        inString = escaped || b != '"';
        escaped = !escaped && b == '\\';
      } else if (b == '}' && depth == 1) {
        endEvent(bytes, eventStart, i + 1);
      } else if (!Payloads.isSpace(b)) {
        inString = b == '"';
        valueMayStart = b == ':' || b == '[' || b == ',';
        depth += b == '{' ? 1 : b == '}' ? -1 : 0;
      }
    }
    if (depth > 0) {
      buffer.append(bytes, eventStart, to);
    }
  }

  /** Whether this byte cannot belong to the open object, which must not swallow the next lines. */
  private boolean breaksOff(byte b) {
    return inString ? b == '\n' : b == '{' && !valueMayStart;
  }

  private void endEvent(byte[] bytes, int from, int to) throws IOException {
    depth = 0;
    inString = false;
    escaped = false;
    valueMayStart = false;
    if (buffer.size() == 0) {
      Payloads.emit(bytes, from, to, events);
    } else {
      buffer.append(bytes, from, to);
      Payloads.flush(buffer, events);
    }
  }

  private void betweenEvents(byte b) throws IOException {
    if (b == '{') {
      depth = 1;
    } else if (b == ']') {
      events.terminator();
    } else if (b != '[' && b != ',' && !Payloads.isSpace(b)) {
      throw new IOException("not a sequence of JSON objects");
    }
  }
}
