package io.llmlatency.log;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;

/**
 * Reads a time with its zone. The form that the library writes is read by position, since a
 * formatter would take a quarter of the time to read a line.
 */
final class Timestamps {
  private static final DateTimeFormatter ANY_FORM =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  /** The library's form before its Z. The fraction may be shorter, or absent. */
  private static final String OWN_FORM = "0000-00-00T00:00:00.000000000";

  private static final int POINT = OWN_FORM.indexOf('.');

  private Timestamps() {}

  static Instant parse(String text) throws DateTimeException {
    int zone = text.length() - 1;
    if (!hasOwnForm(text, zone)) {
      return ANY_FORM.parse(text.replace(' ', 'T'), Instant::from);
    }
    int nanos = 0;
    for (int i = POINT + 1; i < OWN_FORM.length(); i++) {
      nanos = 10 * nanos + (i < zone ? text.charAt(i) - '0' : 0);
    }
    return LocalDateTime.of(
            number(text, 0, 4),
            number(text, 5, 7),
            number(text, 8, 10),
            number(text, 11, 13),
            number(text, 14, 16),
            number(text, 17, 19),
            nanos)
        .toInstant(ZoneOffset.UTC);
  }

  private static boolean hasOwnForm(String text, int zone) {
    boolean fits = zone >= POINT && zone <= OWN_FORM.length() && text.charAt(zone) == 'Z';
    for (int i = 0; fits && i < zone; i++) {
      char c = text.charAt(i);
      fits = OWN_FORM.charAt(i) == (c >= '0' && c <= '9' ? '0' : c);
    }
    return fits;
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }
}
