package io.llmlatency.internal.floor;

/**
 * One call, as the floor sees it. Times are in milliseconds, and hold no network time.
 *
 * @param when its place among the client's other calls
 * @param size its tokens
 * @param untilOutput from reaching the server to the first output: queue, prefill and the unseen
 *     tokens. Where the server reports its prefill, this is that figure
 * @param afterOutput the time of the seen tokens
 */
public record Sample(When when, Size size, double untilOutput, double afterOutput) {

  /**
   * When a call ran, in milliseconds since the epoch.
   *
   * @param start when the client began it
   * @param output when its first output arrived
   * @param end when it ended
   * @param inFlight the client's other calls to the endpoint at its start; zero if not known
   */
  public record When(double start, double output, double end, int inFlight) {}

  /** Its own time per output token, or zero if it shows none. */
  double pace() {
    return size.seen() == 0 ? 0 : afterOutput / size.seen();
  }
}
