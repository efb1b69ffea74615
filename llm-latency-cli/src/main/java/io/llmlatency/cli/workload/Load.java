package io.llmlatency.cli.workload;

import java.math.BigDecimal;

/**
 * How hard a server is driven.
 *
 * @param kind what the load is measured in
 * @param level how much of that, by which loads of one kind are ordered
 * @param scale the multiple of a log's rate that it stands for in a sweep, or else zero
 */
public record Load(Kind kind, double level, double scale) {
  /** What a load is measured in. */
  public enum Kind {
    /** An open loop: calls fall due at random, so many a second, however the server is doing. */
    RATE,
    /** A closed loop: so many calls at once, each waiting for an earlier one to end. */
    CONCURRENCY,
    /** Traffic that was no probe: over half so many calls happened to be running, and no more. */
    IN_FLIGHT
  }

  public static Load open(double perSecond) {
    return new Load(Kind.RATE, perSecond, 0);
  }

  public static Load closed(int concurrency) {
    return new Load(Kind.CONCURRENCY, concurrency, 0);
  }

  /** Returns the band, up to a power of two, of a call that began beside so many others. */
  public static Load beside(int others) {
    return new Load(Kind.IN_FLIGHT, Math.max(1, 2.0 * Integer.highestOneBit(others)), 0);
  }

  public boolean isOpen() {
    return kind == Kind.RATE;
  }

  /** Returns the load in words, such as {@code 4 at once} or {@code 2.5/s (scale 2)}. */
  public String label() {
    String number = plain(level);
    return switch (kind) {
      case RATE -> number + "/s" + (scale > 0 ? " (scale " + plain(scale) + ")" : "");
      case CONCURRENCY -> number + " at once";
      case IN_FLIGHT -> (level <= 2 ? "" : ((long) level / 2 + 1) + "–") + number + " in flight";
    };
  }

  /** Returns a number as it would be typed. */
  public static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }
}
