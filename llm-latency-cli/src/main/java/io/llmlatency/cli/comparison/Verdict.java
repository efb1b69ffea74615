package io.llmlatency.cli.comparison;

/** What a confidence interval says of the second set of calls. */
public enum Verdict {
  /** The whole interval is below zero. */
  FASTER,
  /** The whole interval is above zero. */
  SLOWER,
  /** The whole interval is within the margin, on whichever side of zero. */
  SAME,
  /** The interval holds both zero and a change beyond the margin. */
  UNKNOWN;

  static Verdict of(double low, double high, double margin) {
    if (low >= -margin && high <= margin) {
      return SAME;
    }
    return low > 0 ? SLOWER : high < 0 ? FASTER : UNKNOWN;
  }

  /** Whether there is a difference. */
  public boolean differs() {
    return this == FASTER || this == SLOWER;
  }
}
