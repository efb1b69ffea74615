package io.llmlatency.cli.comparison;

import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.Locale;

/** Writes changes for people. */
public final class Changes {
  /** From this factor on, "2.4 times" reads better than a percentage. */
  private static final double LARGE_FACTOR = 1.95;

  private Changes() {}

  /** Returns a relative change, such as {@code -6%}, {@code +0.4%} or {@code ×2.4}. */
  public static String percent(double change) {
    if (change + 1 >= LARGE_FACTOR) {
      return "×" + factor(change + 1);
    }
    double size = Math.abs(change * 100);
    boolean fine = (size >= 0.05 && size < 0.95) || (size > 99.5 && size < 99.95);
    return sign(change) + String.format(Locale.ROOT, fine ? "%.1f%%" : "%.0f%%", size);
  }

  /** Returns a change in milliseconds, such as {@code +1.2 s}. */
  public static String signedTime(double millis) {
    return sign(millis) + time(Math.abs(millis));
  }

  /** Returns milliseconds as a time. */
  public static String time(double millis) {
    return Formats.time(Duration.ofNanos(Math.round(millis * 1e6)));
  }

  /** Returns a ratio of counts, such as "30% fewer" or "2.4 times as many". */
  static String asMany(double ratio) {
    return ratio < 1 ? Formats.percent(1 - ratio) + " fewer" : more(ratio, "more", "many");
  }

  /** Returns a ratio above one, such as "20% faster" or "2.4 times as fast". */
  static String more(double ratio, String comparative, String adjective) {
    return ratio >= LARGE_FACTOR
        ? factor(ratio) + " times as " + adjective
        : Formats.percent(ratio - 1) + " " + comparative;
  }

  private static String factor(double ratio) {
    return ratio >= 1_000
        ? "1,000+"
        : String.format(Locale.ROOT, ratio < 9.95 ? "%.1f" : "%.0f", ratio);
  }

  private static String sign(double change) {
    return change < 0 ? "-" : "+";
  }
}
