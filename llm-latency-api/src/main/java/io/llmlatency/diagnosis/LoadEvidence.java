package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.aggregation.Samples;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Tells load from noise. Estimated load is only the excess over a floor, which a noisy server has
 * too. But noise does not grow with the calls in flight, and it makes about as many calls faster
 * than the floor as slower.
 *
 * <p>Where a server reports its prefill but no queue, the queue is the remainder of the wait. That
 * is no noise, but it may be network beyond the nearest hop. The network adds about the same to
 * each call that it delays, whereas a queue misses some calls and varies among the rest.
 */
final class LoadEvidence {
  /** A queue that is only a remainder may be this much network or gateway. */
  private static final double LONGEST_DETOUR_MICROS = 1_000_000;

  /** A remainder is a delay if it is this long, and this many times that of the quick calls. */
  private static final Duration SHORTEST_DELAY = Duration.ofMillis(100);

  private static final int DELAY_FACTOR = 5;
  private static final int FEWEST_DELAYS = 5;

  /** The interquartile range of a fixed delay is within this share of its median. */
  private static final double FIXED_DELAY_SPREAD = 0.25;

  private static final double CLEARLY_OFF = 1.25;
  private static final double SIGNIFICANT_Z = 4;
  private static final double LEAST_RISE = 0.15;
  private static final int LEVELS = 12;

  private double allMicros;
  private double reportedMicros;
  private double maybeNetworkMicros;
  private long calls;
  private long slower;
  private long faster;

  /** The queues that are a remainder after the server's prefill and a measured round trip. */
  private final Samples remainders = new Samples();

  /** Load's share of the time at the server, by 0, 1, 2–3, 4–7… other calls in flight. */
  private final Moments[] byInFlight = new Moments[LEVELS];

  LoadEvidence() {
    Arrays.setAll(byInFlight, unused -> new Moments());
  }

  void add(CallRecord call, double loadMicros) {
    double server = WhatIf.micros(call.serverTime());
    double queue = Math.min(loadMicros, WhatIf.micros(call.phase(Phase.QUEUE)));
    boolean reported = call.reply().reported().queue().isPresent();
    boolean partial = call.flags().contains(Flag.NETWORK_PARTIAL);
    allMicros += loadMicros;
    reportedMicros += reported ? queue : 0;
    maybeNetworkMicros += partial && !reported ? Math.min(queue, LONGEST_DETOUR_MICROS) : 0;
    if (!reported && !partial && call.split() == Split.REPORTED) {
      remainders.add((long) queue, 1);
    }
    if (server == 0 || call.flags().contains(Flag.COLD_START)) {
      return;
    }
    boolean remainder = !reported && (partial || call.split() == Split.REPORTED);
    double certain = server - (remainder ? Math.min(queue, LONGEST_DETOUR_MICROS) : 0);
    double work = call.unloadedTime().map(WhatIf::micros).orElse(server - queue);
    calls++;
    slower += certain > work * CLEARLY_OFF ? 1 : 0;
    faster += server < work / CLEARLY_OFF ? 1 : 0;
    Optional<Integer> inFlight = call.request().inFlightAtStart();
    if (inFlight.isPresent()) {
      int level = Integer.SIZE - Integer.numberOfLeadingZeros(inFlight.get());
      byInFlight[Math.min(level, LEVELS - 1)].add(loadMicros / server);
    }
  }

  void addAll(LoadEvidence other) {
    allMicros += other.allMicros;
    reportedMicros += other.reportedMicros;
    maybeNetworkMicros += other.maybeNetworkMicros;
    remainders.addAll(other.remainders);
    calls += other.calls;
    slower += other.slower;
    faster += other.faster;
    for (int level = 0; level < LEVELS; level++) {
      byInFlight[level].addAll(other.byInFlight[level]);
    }
  }

  long bytes() {
    return remainders.bytes();
  }

  /** Whether the load is more than noise. */
  boolean isReal() {
    return 2 * (reportedMicros + (remaindersVary() ? remainders.sumMicros() : 0)) > allMicros
        || (3 * slower >= calls && slower > 3 * faster + 2)
        || risesWithCallsInFlight();
  }

  /** Whether most of it is a queue that holds any network time which was not measured. */
  boolean mayBeNetwork() {
    double doubtful = maybeNetworkMicros + (isReal() ? 0 : remainders.sumMicros());
    return 2 * doubtful > allMicros && !risesWithCallsInFlight();
  }

  /** Whether a twentieth of the calls, but not all, were delayed, and by different times. */
  private boolean remaindersVary() {
    long all = remainders.count();
    if (all == 0) {
      return false;
    }
    Duration quick = remainders.atRank(Samples.rank(all, 10));
    long prompt =
        remainders.countUpTo(Durations.max(SHORTEST_DELAY, quick.multipliedBy(DELAY_FACTOR)));
    long delayed = all - prompt;
    DoubleUnaryOperator delay =
        percent -> WhatIf.micros(remainders.atRank(prompt + Samples.rank(delayed, percent)));
    return delayed >= Math.max(FEWEST_DELAYS, all / 20)
        && delay.applyAsDouble(75) - delay.applyAsDouble(25)
            > FIXED_DELAY_SPREAD * delay.applyAsDouble(50);
  }

  private boolean risesWithCallsInFlight() {
    return IntStream.range(1, LEVELS).anyMatch(level -> sum(level, LEVELS).exceeds(sum(0, level)));
  }

  private Moments sum(int fromLevel, int toLevel) {
    Moments sum = new Moments();
    Arrays.stream(byInFlight, fromLevel, toLevel).forEach(sum::addAll);
    return sum;
  }

  private static final class Moments {
    private double count;
    private double sum;
    private double squares;

    void add(double value) {
      count++;
      sum += value;
      squares += value * value;
    }

    void addAll(Moments other) {
      count += other.count;
      sum += other.sum;
      squares += other.squares;
    }

    /** A two-sample test of the means, with the variance that the two have together. */
    boolean exceeds(Moments lower) {
      if (count < 3 || lower.count < 3) {
        return false;
      }
      double all = count + lower.count;
      double variance = (squares + lower.squares) / all - Math.pow((sum + lower.sum) / all, 2);
      double rise = sum / count - lower.sum / lower.count;
      return rise >= LEAST_RISE
          && rise >= SIGNIFICANT_Z * Math.sqrt(variance * (1 / count + 1 / lower.count));
    }
  }
}
