package io.llmlatency.internal;

/** Bounds the names that callers and servers supply, and spells this library's own. */
public final class Names {
  public static final String SCENARIO_HEADER = "X-LLM-Latency-Scenario";
  public static final String CALL_HEADER = "X-LLM-Latency-Call";

  /** Long enough for a Bedrock ARN. */
  private static final int MAX_LENGTH = 256;

  private Names() {}

  /** Returns the name, cut to the length that a record keeps. */
  public static String capped(String name) {
    if (name.length() <= MAX_LENGTH) {
      return name;
    }
    boolean cutsAPair = Character.isHighSurrogate(name.charAt(MAX_LENGTH - 1));
    return name.substring(0, cutsAPair ? MAX_LENGTH - 1 : MAX_LENGTH);
  }

  /** Whether the text is not empty, and holds only ASCII letters, digits and these marks. */
  public static boolean isWord(String text, String marks) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c > '~' || !(Character.isLetterOrDigit(c) || marks.indexOf(c) >= 0)) {
        return false;
      }
    }
    return !text.isEmpty();
  }
}
