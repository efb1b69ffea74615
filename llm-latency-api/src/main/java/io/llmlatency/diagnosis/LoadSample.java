package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.floor.Reading;
import io.llmlatency.internal.floor.Sign;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * An even sample of calls, whose load is worked out only when it is asked for. A call is kept if a
 * hash of its times is low enough, so samples can be merged, and the order of calls has no effect.
 */
final class LoadSample {
  private static final int MERGED_FACTOR = 8;

  private final List<Call> calls = new ArrayList<>();
  private final int capacity;
  private double keptShare = 1;

  /**
   * One call. Times are in milliseconds.
   *
   * @param queue its queue phase, without {@code loading}
   * @param routerQueue the part of that which a router reported
   * @param loading how long the server took to load the model
   * @param reported whether the server's own timings give its queue, or leave it over
   * @param queueIsCertain whether they give it, or leave more than any network explains
   */
  record Call(
      double hash,
      double duration,
      double server,
      double queue,
      double routerQueue,
      double loading,
      double slowdown,
      boolean reported,
      boolean queueIsCertain,
      @Nullable Reading reading) {}

  LoadSample(int capacity) {
    this.capacity = capacity;
  }

  void add(CallRecord call, double loadingMillis) {
    long seed = 1_000_003L * call.request().startedAt().hashCode() + call.duration().toNanos();
    double hash = new SplittableRandom(seed).nextDouble();
    if (hash < keptShare) {
      double queue = millis(call.phase(Phase.QUEUE)) - loadingMillis;
      boolean reported = call.split() == Split.REPORTED;
      calls.add(
          new Call(
              hash,
              Durations.toMillis(call.duration()),
              Durations.toMillis(call.serverTime()),
              queue,
              Math.min(
                  millis(call.phase(Phase.QUEUE)), millis(call.reply().reported().routerQueue())),
              loadingMillis,
              millis(call.slowdown()),
              reported,
              call.reply().reported().queue().isPresent()
                  || (reported && queue > Sign.LONGEST_DETOUR_MILLIS),
              Reading.of(call)));
      thinTo(capacity);
    }
  }

  void addAll(LoadSample other) {
    keptShare = Math.min(keptShare, other.keptShare);
    calls.addAll(other.calls);
    calls.removeIf(call -> call.hash >= keptShare);
    thinTo(MERGED_FACTOR * capacity);
  }

  List<Call> calls() {
    return calls;
  }

  long bytes() {
    return calls.size() * 400L;
  }

  private void thinTo(int most) {
    while (calls.size() > most) {
      keptShare *= 0.75;
      calls.removeIf(call -> call.hash >= keptShare);
    }
  }

  private static double millis(Optional<Duration> time) {
    return time.map(Durations::toMillis).orElse(0.0);
  }
}
