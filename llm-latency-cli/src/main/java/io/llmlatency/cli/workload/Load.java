package io.llmlatency.cli.workload;

import java.math.BigDecimal;

/**
 * How hard a server is driven.
 *
 * @param kind what the load is measured in
 * @param level how much of that, by which loads of one kind are ordered
 */
public record Load(Kind kind, double level) {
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
    return new Load(Kind.RATE, perSecond);
  }

  public static Load closed(int concurrency) {
    return new Load(Kind.CONCURRENCY, concurrency);
  }

  /** Returns the band, up to a power of two, of a call that began beside so many others. */
  public static Load beside(int others) {
    return new Load(Kind.IN_FLIGHT, Math.max(1, 2.0 * Integer.highestOneBit(others)));
  }

  public boolean isOpen() {
    return kind == Kind.RATE;
  }

  /** Returns the load in words, such as {@code 4 at once} or {@code 2.5/s}. */
  public String label() {
    String number = BigDecimal.valueOf(level).stripTrailingZeros().toPlainString();
    return switch (kind) {
      case RATE -> number + "/s";
      case CONCURRENCY -> number + " at once";
      case IN_FLIGHT -> (level <= 2 ? "" : ((long) level / 2 + 1) + "–") + number + " in flight";
    };
  }
}
