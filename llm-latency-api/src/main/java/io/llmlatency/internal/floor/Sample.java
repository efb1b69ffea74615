package io.llmlatency.internal.floor;

import io.llmlatency.call.ServerLoad;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One call, as the floor sees it. Times are in milliseconds, and hold no network time.
 *
 * @param when its place among the client's other calls
 * @param size its tokens
 * @param untilOutput from reaching the server to the first output: queue, prefill and the unseen
 *     tokens. Where the server reports its prefill, this is that figure
 * @param afterOutput the time of the seen tokens
 * @param clues what else it shows
 */
public record Sample(When when, Size size, double untilOutput, double afterOutput, Clues clues) {
  private static final double LONGEST_REPLAY_MILLIS = 200;
  private static final double LEAST_MILLIS_PER_TOKEN = 1;

  /**
   * When a call ran, in milliseconds since the epoch.
   *
   * @param start when the client began it
   * @param output when its first output arrived
   * @param end when it ended
   * @param inFlight the client's other calls to the endpoint at its start; zero if not known
   */
  public record When(double start, double output, double end, int inFlight) {}

  /**
   * What a call shows of its server, besides its times.
   *
   * @param kind the property of its request that a delay could follow
   * @param isReported whether the server reported its queue or its prefill
   * @param queue the queue that the server reported, without loading the model
   * @param remainder what its reported prefill leaves of the wait: queue, or a distant hop
   * @param stalls the time by which long gaps held up an otherwise regular stream
   * @param version the model that answered
   */
  public record Clues(
      String kind,
      boolean isReported,
      double queue,
      double remainder,
      double stalls,
      @Nullable String version,
      @Nullable ServerLoad server) {
    public static final Clues NONE = new Clues("", false, 0, 0, 0, null, null);

    Clues ofKind(String other) {
      return new Clues(other, isReported, queue, remainder, stalls, version, server);
    }
  }

  /** Returns a call that was at the server from its start to its end. */
  public static Sample of(When when, Size size, Clues clues) {
    return new Sample(when, size, when.output - when.start, when.end - when.output, clues);
  }

  /** Returns the call as if its answer had come whole. */
  public Sample whole() {
    return new Sample(
        new When(when.start, when.end, when.end, when.inFlight),
        new Size(size.uncached(), size.cached(), size.generated(), 0),
        untilOutput + afterOutput,
        0,
        clues);
  }

  /** Returns the call with the same durations, and its place among others by another clock. */
  public Sample on(DoubleUnaryOperator clock) {
    When moved =
        new When(
            clock.applyAsDouble(when.start),
            clock.applyAsDouble(when.output),
            clock.applyAsDouble(when.end),
            when.inFlight);
    return new Sample(moved, size, untilOutput, afterOutput, clues);
  }

  /**
   * Whether its time shows what the model takes. An answer that is both quick and over 1,000 tokens
   * a second, with no timings of the server's to confirm that, is more likely from a gateway's
   * cache. It would make every real one look like load.
   */
  public boolean showsTheModel() {
    return untilOutput > 0
        && (clues.isReported
            || total()
                >= Math.min(LONGEST_REPLAY_MILLIS, LEAST_MILLIS_PER_TOKEN * size.generated()));
  }

  /** Whether the server's metrics show how many tokens it wrote meanwhile. */
  public boolean hasServerTokens() {
    return clues.server != null && clues.server.outputTokens().isPresent();
  }

  /** Its own time per output token, or zero if it shows none. */
  double pace() {
    return size.seen() == 0 ? 0 : afterOutput / size.seen();
  }

  /** All of its time at the server. */
  public double total() {
    return clues.queue + clues.remainder + untilOutput + afterOutput;
  }

  /** The calls that the server's metrics showed, this one included, or NaN without them. */
  public double callsAtServer() {
    ServerLoad server = clues.server;
    return server == null
        ? Double.NaN
        : server.running().orElse(Double.NaN) + server.waiting().orElse(0.0);
  }
}
