package io.llmlatency.cli;

import io.llmlatency.cli.io.UserError;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;

/** Refuses a number or a time that is out of range. */
final class Ranges {
  private Ranges() {}

  static int check(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw new UserError(
          option + " must be from " + least + " to " + Formats.count(most) + ", but is " + value);
    }
    return value;
  }

  static Duration time(String text) {
    Duration time = Formats.parseTime(text);
    if (time.toMillis() < 1 || time.compareTo(Duration.ofDays(7)) > 0) {
      throw new IllegalArgumentException("the time must be from 1ms to a week, but is " + text);
    }
    return time;
  }
}
