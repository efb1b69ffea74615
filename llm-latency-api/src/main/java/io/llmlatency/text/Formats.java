package io.llmlatency.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes and reads figures for people, the same in every locale. */
public final class Formats {
  private static final MathContext THREE_DIGITS = new MathContext(3);
  private static final Pattern TIME = Pattern.compile("(\\d{1,12}(?:\\.\\d*)?|\\.\\d+)\\h*(\\pL*)");
  private static final Map<String, Duration> UNITS =
      Map.of(
          "us", Duration.ofNanos(1_000),
          "ms", Duration.ofMillis(1),
          "s", Duration.ofSeconds(1),
          "m", Duration.ofMinutes(1),
          "min", Duration.ofMinutes(1),
          "h", Duration.ofHours(1));

  private Formats() {}

  /** Reads a limit such as {@code 1.5s} or {@code 800 ms}, or says what is wrong with it. */
  public static Duration parseTime(String text) {
    Matcher matcher = TIME.matcher(text.toLowerCase(Locale.ROOT));
    if (!matcher.matches()) {
      throw new IllegalArgumentException(
          "\"%s\" is not a time above zero, such as 1.5s or 800ms%s"
              .formatted(
                  text, text.contains(",") ? "; write one at a time, with a decimal point" : ""));
    }
    Duration unit = UNITS.get(matcher.group(2));
    if (unit == null) {
      throw new IllegalArgumentException("the limit needs one of the units us, ms, s, min or h");
    }
    BigDecimal nanos =
        new BigDecimal(matcher.group(1)).multiply(BigDecimal.valueOf(unit.toNanos()));
    return Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
  }

  /** Returns a time to three digits, such as {@code 9.12 s} or {@code 240 ms}. */
  public static String time(Duration time) {
    BigDecimal millis = BigDecimal.valueOf(time.toNanos(), 6).round(THREE_DIGITS);
    return millis.doubleValue() < 1_000
        ? number(millis) + " ms"
        : number(millis.movePointLeft(3)) + " s";
  }

  /** Returns a share as a whole percentage. */
  public static String percent(double share) {
    return Math.round(share * 100) + "%";
  }

  /** Returns a number with no exponent and no trailing zeros. */
  public static String number(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }
}
