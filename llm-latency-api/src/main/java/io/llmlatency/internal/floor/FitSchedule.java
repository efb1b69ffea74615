package io.llmlatency.internal.floor;

/** Decides when to refit: often at first and while calls are changing, and otherwise seldom. */
final class FitSchedule {
  private static final int CALLS_BETWEEN_FITS_IN_A_CHANGE = 32;
  private static final int MOST_CALLS_BETWEEN_FITS = 1_024;
  private static final int CALLS_IN_A_CHANGE = 256;
  private static final double NOTABLE_SHIFT = 0.2;

  /** Bursty traffic is always changing, so later fits must be earned by calls. */
  private static final int FREE_FITS = 64;

  private static final int CALLS_TO_EARN_A_FIT = 128;

  /** Keeps later fits, of a few milliseconds each, to a small share of a core at any rate. */
  private static final double LEAST_MILLIS_BETWEEN_FITS = 1_000;

  private long calls;
  private long fits;
  private long lastFit;
  private double lastFitAt;
  private long changingUntil;
  private double meanDistance;
  private double meanDistanceAtFit;

  /**
   * Counts a call, and returns whether a fit is due.
   *
   * @param distance the logarithm of its time over its floor's
   * @param endedAt when it ended, in milliseconds
   * @param mayFit false while there are too few calls, or another fit is under way
   */
  boolean add(double distance, double endedAt, boolean mayFit) {
    double bounded = Math.max(-1, Math.min(distance, 1));
    meanDistance += (bounded - meanDistance) / CALLS_BETWEEN_FITS_IN_A_CHANGE;
    if (Math.abs(meanDistance - meanDistanceAtFit) > NOTABLE_SHIFT) {
      changingUntil = calls + CALLS_IN_A_CHANGE;
    }
    int most = calls < changingUntil ? CALLS_BETWEEN_FITS_IN_A_CHANGE : MOST_CALLS_BETWEEN_FITS;
    calls++;
    if (!mayFit
        || calls - lastFit < Math.min(calls / 8, most)
        || fits >= FREE_FITS + calls / CALLS_TO_EARN_A_FIT
        || (fits >= FREE_FITS && Math.abs(endedAt - lastFitAt) < LEAST_MILLIS_BETWEEN_FITS)) {
      return false;
    }
    fits++;
    lastFit = calls;
    lastFitAt = endedAt;
    meanDistanceAtFit = meanDistance;
    return true;
  }
}
