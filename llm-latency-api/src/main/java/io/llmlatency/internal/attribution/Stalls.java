package io.llmlatency.internal.attribution;

import io.llmlatency.call.Gap;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.List;

/** Finds the time by which a stream was held up. */
public final class Stalls {
  /** Gaps are regular if their first quartile is this share of their median. */
  private static final double REGULAR = 0.7;

  private static final int FEWEST_STALLS = 3;

  /** A draft model sends a few tokens a step. Many more to a chunk were held back. */
  private static final int MOST_TOKENS_PER_STEP = 4;

  /** A reader notices a pause that is this long, and ten times the usual one. */
  private static final double NOTICED_MILLIS = 1_000;

  private Stalls() {}

  /** Returns the length of all the pauses that a reader would notice. */
  public static double noticedMillis(List<Gap> shortestFirst) {
    double shortest =
        Math.max(NOTICED_MILLIS, 10 * Durations.toMillis(quantile(shortestFirst, 0.5)));
    double sum = 0;
    for (Gap gap : shortestFirst) {
      double length = Durations.toMillis(gap.length());
      sum += length >= shortest ? length * gap.count() : 0;
    }
    return sum;
  }

  /** Returns the excess of the gaps that are over twice the median, if the rest are regular. */
  static double millisIn(List<Gap> shortestFirst, long tokens) {
    double median = Durations.toMillis(quantile(shortestFirst, 0.5));
    double all = 0;
    double excess = 0;
    long gaps = 0;
    long stalls = 0;
    for (Gap gap : shortestFirst) {
      double length = Durations.toMillis(gap.length());
      all += length * gap.count();
      gaps += gap.count();
      if (length > 2 * median) {
        excess += (length - median) * gap.count();
        stalls += gap.count();
      }
    }
    if (stalls < FEWEST_STALLS
        || median < 1
        || tokens > MOST_TOKENS_PER_STEP * gaps
        || Durations.toMillis(quantile(shortestFirst, 0.25)) < REGULAR * median) {
      return 0;
    }
    // A character of several tokens makes a long gap too, and after a pause on the way the stream
    // catches up. Neither makes it longer than its steps.
    long steps = tokens < 2 * gaps ? Math.max(tokens, gaps) : gaps;
    return Math.max(0, Math.min(excess, all - steps * median));
  }

  static Duration quantile(List<Gap> shortestFirst, double share) {
    double below = 0;
    for (Gap gap : shortestFirst) {
      below += share * gap.count();
    }
    for (Gap gap : shortestFirst) {
      below -= gap.count();
      if (below <= 0) {
        return gap.length();
      }
    }
    return Duration.ZERO;
  }
}
