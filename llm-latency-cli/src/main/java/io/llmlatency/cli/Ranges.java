package io.llmlatency.cli;

import io.llmlatency.cli.io.UserError;
import io.llmlatency.text.Formats;

/** Refuses a number that is out of range, by its option's name. */
final class Ranges {
  private Ranges() {}

  static int check(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw new UserError(
          option + " must be from " + least + " to " + Formats.count(most) + ", but is " + value);
    }
    return value;
  }
}
