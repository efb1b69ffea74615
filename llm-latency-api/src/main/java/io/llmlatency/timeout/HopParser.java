package io.llmlatency.timeout;

import io.llmlatency.internal.text.Formats;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a hop as it is typed on a command line or in a properties file. */
final class HopParser {
  private static final Pattern SETTING =
      Pattern.compile("([^=]+)=\\s*(total|idle)\\s*:(.+)", Pattern.CASE_INSENSITIVE);
  private static final Pattern CALLER =
      Pattern.compile("(?<![a-z])(caller|user)(?![a-z])", Pattern.CASE_INSENSITIVE);

  private HopParser() {}

  static Hop parse(String text) {
    Matcher setting = SETTING.matcher(text.strip());
    if (!setting.matches()) {
      return Preset.named(text.strip()).orElseThrow(() -> malformed(text)).hop();
    }
    String name = setting.group(1).strip();
    LimitKind kind = LimitKind.valueOf(setting.group(2).toUpperCase(Locale.ROOT));
    try {
      return Hop.of(name, kind, Formats.parseTime(setting.group(3).strip()), sideOf(name));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("timeout '" + text + "': " + e.getMessage(), e);
    }
  }

  private static Hop.Side sideOf(String name) {
    if (name.equalsIgnoreCase(Hop.CLIENT)) {
      return Hop.Side.CLIENT;
    }
    return CALLER.matcher(name).find() ? Hop.Side.CALLER : Hop.Side.GATEWAY;
  }

  private static IllegalArgumentException malformed(String text) {
    return new IllegalArgumentException(
        "timeout '%s' must be NAME=total:10s, NAME=idle:60s or one of %s"
            .formatted(text, String.join(", ", Preset.names())));
  }
}
