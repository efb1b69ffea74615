package io.llmlatency.timeout;

import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Times as whole microseconds, which take less memory than a {@code Duration} in each sample. */
final class Micros {
  /** A time that was not seen or not stated. */
  static final long UNKNOWN = -1;

  static final long MILLISECOND = 1_000;
  static final long SECOND = 1_000_000;

  private Micros() {}

  static long of(Duration time) {
    return time.toSeconds() * SECOND + time.toNanosPart() / 1_000;
  }

  static long of(Optional<Duration> time) {
    return time.isPresent() ? of(time.get()) : UNKNOWN;
  }

  static Duration duration(long micros) {
    return Duration.of(micros, ChronoUnit.MICROS);
  }

  static String text(long micros) {
    return Formats.time(duration(micros));
  }

  /** Rounds up to a value that one would type into a configuration. */
  static long roundedUp(double micros) {
    long step = micros < SECOND ? 100 * MILLISECOND : micros < 20 * SECOND ? SECOND : 5 * SECOND;
    return (long) Math.ceil(micros / step) * step;
  }
}
