package io.llmlatency.internal.recording;

/**
 * Finds reasoning that a server without a reasoning parser streams as text, between {@code <think>}
 * tags at the start of the answer. A tag may be cut anywhere. Not thread-safe.
 */
final class ThinkTags {
  private static final String OPENING = "<think>";
  private static final String CLOSING = "</think>";

  private enum Place {
    BEFORE,
    INSIDE,
    PAST
  }

  private Place place = Place.BEFORE;

  /** How much of the next tag the text so far ends with. */
  private int matched;

  /** Whether the text is known to be the answer from here on, so that it need not be read. */
  boolean arePast() {
    return place == Place.PAST;
  }

  boolean areOpen() {
    return place == Place.INSIDE;
  }

  /** Reads the next piece of text, and returns whether it is nothing but reasoning and its tags. */
  boolean isReasoning(String text) {
    for (int i = 0; i < text.length() && place != Place.PAST; i++) {
      char c = text.charAt(i);
      if (place == Place.BEFORE) {
        seekOpening(c);
      } else if (closes(c)) {
        place = Place.PAST;
        return text.substring(i + 1).isBlank();
      }
    }
    return areOpen();
  }

  private void seekOpening(char c) {
    if (c != OPENING.charAt(matched)) {
      place = matched == 0 && Character.isWhitespace(c) ? Place.BEFORE : Place.PAST;
    } else if (++matched == OPENING.length()) {
      place = Place.INSIDE;
      matched = 0;
    }
  }

  private boolean closes(char c) {
    matched = c == CLOSING.charAt(matched) ? matched + 1 : c == CLOSING.charAt(0) ? 1 : 0;
    return matched == CLOSING.length();
  }
}
