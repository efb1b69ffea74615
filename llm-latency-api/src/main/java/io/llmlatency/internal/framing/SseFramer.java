package io.llmlatency.internal.framing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.internal.json.ByteScanner;
import io.llmlatency.internal.json.JsonBuffer;
import java.io.IOException;

/**
 * Server-sent events. Every API repeats an event's name in its data, so only {@code error} matters
 * as a name. Errors also break the standard: Gemini writes one as bare JSON between events, and
 * older llama.cpp as a field named {@code error}.
 */
final class SseFramer implements Framer {
  private static final byte[] DATA = "data:".getBytes(UTF_8);
  private static final byte[] LINE_BREAK = {'\n'};
  private static final byte[] ERROR_FIELD = "error:".getBytes(UTF_8);
  private static final byte[] ERROR_EVENT = "event:error".getBytes(UTF_8);
  private static final byte[] SPACED_ERROR_EVENT = "event: error".getBytes(UTF_8);

  private final Events events;
  private final JsonBuffer partialLine = Payloads.newBuffer();
  private final JsonBuffer data = Payloads.newBuffer();
  private boolean afterCarriageReturn;
  private boolean inBareJson;
  private boolean failed;

  SseFramer(Events events) {
    this.events = events;
  }

  @Override
  public void feed(byte[] bytes, int from, int to) throws IOException {
    while (from < to) {
      if (afterCarriageReturn && bytes[from] == '\n') {
        from++;
      }
      int end = endOfLine(bytes, from, to);
      afterCarriageReturn = end < to && bytes[end] == '\r';
      if (end == to) {
        partialLine.append(bytes, from, to);
      } else if (partialLine.size() > 0) {
        partialLine.append(bytes, from, end);
        completePartialLine();
      } else if (isLoneDataLine(bytes, from, end, to)) {
        Payloads.emit(bytes, from + DATA.length, end++, events);
      } else {
        readLine(bytes, from, end);
      }
      from = end + 1;
    }
  }

  /** The standard drops an event that lacks its blank line, but clients accept it. */
  @Override
  public void finish() throws IOException {
    completePartialLine();
    endEvent();
  }

  /** The usual event, which is read where it lies. */
  private boolean isLoneDataLine(byte[] bytes, int from, int end, int to) {
    boolean endsEvent = !afterCarriageReturn && end + 1 < to && bytes[end + 1] == '\n';
    return endsEvent && data.size() == 0 && !failed && begins(bytes, from, end, DATA);
  }

  private void completePartialLine() throws IOException {
    readLine(partialLine.bytes(), 0, partialLine.size());
    partialLine.clear();
  }

  private void readLine(byte[] bytes, int from, int to) throws IOException {
    if (from == to) {
      endEvent();
    } else if (begins(bytes, from, to, DATA)) {
      data.append(bytes, from + DATA.length, to);
      data.append(LINE_BREAK, 0, LINE_BREAK.length);
    } else if (inBareJson || bytes[from] == '{') {
      inBareJson = true;
      data.append(bytes, from, to);
    } else {
      failed |=
          begins(bytes, from, to, ERROR_FIELD)
              || is(bytes, from, to, ERROR_EVENT)
              || is(bytes, from, to, SPACED_ERROR_EVENT);
    }
  }

  private void endEvent() {
    inBareJson = false;
    Payloads.flush(data, events);
    if (failed) {
      events.failure(null);
    }
  }

  private static boolean is(byte[] bytes, int from, int to, byte[] text) {
    return to - from == text.length && begins(bytes, from, to, text);
  }

  private static boolean begins(byte[] bytes, int from, int to, byte[] text) {
    int same = 0;
    while (same < text.length && from + same < to && bytes[from + same] == text[same]) {
      same++;
    }
    return same == text.length;
  }

  private static int endOfLine(byte[] bytes, int from, int to) {
    int i = ByteScanner.toControl(bytes, from, to);
    while (i < to && bytes[i] != '\n' && bytes[i] != '\r') {
      i = ByteScanner.toControl(bytes, i + 1, to);
    }
    return i;
  }
}
