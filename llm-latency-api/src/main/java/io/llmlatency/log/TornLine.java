package io.llmlatency.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.async.ByteArrayFeeder;
import java.io.IOException;

/** Recognises a line of {@link CallLogFormat} that a crash or a full disk cut short. */
final class TornLine {
  private static final String OPENING = "{\"v\":";

  private TornLine() {}

  /**
   * Returns the length of the torn line that begins these bytes, or 0 if there is none. Another
   * process may have appended its own line straight after it.
   */
  static int length(byte[] bytes, int from, int to) {
    String line = new String(bytes, from, to - from, ISO_8859_1).stripTrailing();
    int next = line.indexOf(OPENING, 1);
    String first = next < 0 ? line : line.substring(0, next);
    boolean opensLikeACall = first.startsWith(OPENING) || OPENING.startsWith(first);
    return opensLikeACall && isUnfinishedJson(bytes, from, from + first.length())
        ? first.length()
        : 0;
  }

  private static boolean isUnfinishedJson(byte[] bytes, int from, int to) {
    try (JsonParser json = CallLogFormat.JACKSON.createNonBlockingByteArrayParser()) {
      ((ByteArrayFeeder) json.getNonBlockingInputFeeder()).feedInput(bytes, from, to);
      while (json.nextToken() != JsonToken.NOT_AVAILABLE) {
        if (json.getParsingContext().inRoot()) {
          return false;
        }
      }
      return true;
    } catch (IOException malformed) {
      return false;
    }
  }
}
