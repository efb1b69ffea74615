package io.llmlatency.call;

/**
 * How much of some calls' time was load and how much was work, by their floors. These are
 * estimates. The rest of the time was spent outside the server.
 *
 * @param load what only capacity or a fallback would save: queue and slowdown
 * @param slowdown the part of that which is known to be slower prefill and decode
 * @param work what an idle server is known to take too
 * @param workOrLoad what may be either, since nothing has shown what an idle server takes
 */
public record LoadShare(double load, double slowdown, double work, double workOrLoad) {
  /** With more than this share of the time in doubt, the load may be notably more than is shown. */
  public static final double MOST_IN_DOUBT = 0.2;

  /** Whether so much is in doubt that {@link #load} is only the least that it can be. */
  public boolean isLowerBound() {
    return workOrLoad > MOST_IN_DOUBT;
  }
}
