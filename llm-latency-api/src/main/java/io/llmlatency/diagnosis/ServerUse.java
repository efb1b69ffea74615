package io.llmlatency.diagnosis;

/**
 * What the server was doing during some calls, by its own metrics. These are means over the calls.
 *
 * @param running the calls that it was answering
 * @param waiting the calls in its queue
 * @param own how many of both were this process's, or in a report those of its logs
 */
public record ServerUse(double running, double waiting, double own) {
  /** The share of the server's calls that were this process's. */
  public double ownShare() {
    return Math.min(1, own / (running + waiting));
  }
}
