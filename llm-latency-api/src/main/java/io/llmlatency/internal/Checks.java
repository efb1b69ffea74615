package io.llmlatency.internal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** Refuses a bad setting at once, by name. */
public final class Checks {
  private Checks() {}

  public static String notBlank(String setting, String value) {
    if (requireNonNull(value, setting).isBlank()) {
      throw new IllegalArgumentException(setting + " must not be blank");
    }
    return value;
  }

  public static long positive(String setting, long value) {
    if (value <= 0) {
      throw new IllegalArgumentException(setting + " must be positive, but is " + value);
    }
    return value;
  }

  public static Duration positive(String setting, Duration value) {
    if (requireNonNull(value, setting).isNegative() || value.isZero()) {
      throw new IllegalArgumentException(setting + " must be positive, but is " + value);
    }
    return value;
  }

  /** Refuses a time that is not positive, or too long to calculate with. */
  public static Duration positiveUpToAYear(String setting, Duration value) {
    if (positive(setting, value).toDays() > 366) {
      throw new IllegalArgumentException(setting + " must be at most a year, but is " + value);
    }
    return value;
  }
}
