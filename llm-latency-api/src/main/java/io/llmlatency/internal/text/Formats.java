package io.llmlatency.internal.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes and reads figures for people, the same in every locale. */
public final class Formats {
  /** Stands for a figure that is absent, which is not the same as zero. */
  public static final String ABSENT = "–";

  /** Control characters, and those that reorder or break the text around them. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]");

  private static final int LONGEST_NAME = 48;

  private static final DateTimeFormatter MOMENT =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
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

  private static final Map<Enum<?>, String> LABELS = new ConcurrentHashMap<>();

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
        ? millis.stripTrailingZeros().toPlainString() + " ms"
        : millis.movePointLeft(3).stripTrailingZeros().toPlainString() + " s";
  }

  /** Returns the same, or {@link #ABSENT}. */
  public static String time(Optional<Duration> time) {
    return time.isPresent() ? time(time.get()) : ABSENT;
  }

  /** Returns a date and a time of day, to the second and in UTC. */
  public static String moment(Instant time) {
    return MOMENT.format(time);
  }

  /** Returns a constant as logs, metrics and reports name it, such as {@code first_answer}. */
  public static String label(Enum<?> constant) {
    return LABELS.computeIfAbsent(constant, known -> known.name().toLowerCase(Locale.ROOT));
  }

  /** Returns a constant as a sentence or a table names it, such as {@code first answer}. */
  public static String words(Enum<?> constant) {
    return label(constant).replace('_', ' ');
  }

  /** Returns a number to about three digits. */
  public static String number(double value) {
    if (value > 0 && value < 0.01) {
      return String.format(Locale.ROOT, "%.2g", value);
    }
    return String.format(
        Locale.ROOT, value < 9.995 ? "%.2f" : value < 99.95 ? "%.1f" : "%,.0f", value);
  }

  /** Returns a share of one in percent. Only none is 0%, and only all is 100%. */
  public static String percent(double share) {
    if (share > 0 && share < 0.005) {
      return "<1%";
    }
    return share >= 0.995 && share < 1 ? ">99%" : Math.round(share * 100) + "%";
  }

  /** Returns text with its first letter in upper case. */
  public static String capitalised(String text) {
    return text.substring(0, 1).toUpperCase(Locale.ROOT) + text.substring(1);
  }

  /** Returns a whole number with its thousands set apart. */
  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** Returns a count with its noun, such as {@code 1 call} or {@code 1,200 calls}. */
  public static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Returns text from a log or a server with its control characters replaced. */
  public static String printable(String text) {
    return UNPRINTABLE.matcher(text).replaceAll("\uFFFD");
  }

  /**
   * Returns a name that fits a line. It keeps both ends, as models often differ only at the last.
   */
  public static String name(String value) {
    String printable = printable(value);
    if (printable.codePointCount(0, printable.length()) <= LONGEST_NAME) {
      return printable;
    }
    return printable.substring(0, printable.offsetByCodePoints(0, LONGEST_NAME / 2 - 1))
        + "…"
        + printable.substring(printable.offsetByCodePoints(printable.length(), -LONGEST_NAME / 2));
  }
}
