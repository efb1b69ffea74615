package io.llmlatency.internal.floor;

import io.llmlatency.call.UnsplitReason;
import io.llmlatency.floor.Floor;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a call's time to its first output into queue, prefill and unseen decoding.
 *
 * @param latest the calls before it
 */
record Estimator(Judgement judgement, RecentCalls others, Supplier<List<Sample>> latest) {
  /**
   * A server that batches works in steps, and a prompt needs a few: the one under way, its own, and
   * those that it shares with other prompts. The call's own pace shows how long a step takes.
   */
  private static final int BATCH_STEPS = 4;

  /** Fewer may arrive faster than they were made, which would turn reasoning into queue. */
  private static final int TOKENS_TO_TRUST_A_PACE = 32;

  /** What a server may spend on a call before it needs a step. */
  private static final double OVERHEAD_MILLIS = 100;

  private static final int NEIGHBOURS = 32;

  /** Without a floor for a call, its server's metrics may still divide it. */
  static Estimate orByMetrics(Estimate byFloor, Sample call) {
    ServerQueue known = byFloor.obstacle() == null ? null : ServerQueue.of(call);
    if (known == null || Double.isNaN(known.unseenDecode())) {
      return byFloor;
    }
    double prefill = call.untilOutput() - known.queue() - known.unseenDecode();
    return new Estimate(
        null, Math.max(0, prefill), 0, known.unseenDecode(), null, byFloor.unloaded());
  }

  /** The queue that needs no floor to be seen. */
  static double knownWait(Sample call, Slots slots, RecentCalls others) {
    ServerQueue byMetrics = ServerQueue.of(call);
    return Math.max(slots.waitOf(call, others), byMetrics == null ? 0 : byMetrics.queue());
  }

  Estimate estimate(Sample call) {
    Floor floor = floor();
    Size size = call.size();
    if (!fit().reaches(size)) {
      return Estimate.none(UnsplitReason.BEYOND_FLOOR);
    } else if (!fit().separatesPace()) {
      UnsplitReason reason =
          size.unseen() > 0 ? UnsplitReason.ANSWERS_ALIKE : UnsplitReason.NO_FLOOR;
      return new Estimate(reason, 0, 0, 0, null, unloaded(size));
    } else if (size.unseen() > 0 && size.seen() == 0) {
      return fit().knowsPace() ? splitWhole(call) : Estimate.none(UnsplitReason.NO_FLOOR);
    }
    return size.prefillOn(floor) > 0 ? splitWait(call) : Estimate.none(UnsplitReason.NO_FLOOR);
  }

  /** Whether a wait that no prompt explains is too long for a server that works in such steps. */
  static boolean mayBeQueue(double wait, double step) {
    return wait > OVERHEAD_MILLIS + BATCH_STEPS * step;
  }

  private Estimate splitWhole(Sample call) {
    Size size = call.size();
    double time = afterSlotWait(call);
    double prefill = size.prefillOn(floor());
    double decode = size.unseenOn(floor());
    if (time <= (prefill + decode) * Math.exp(FloorFit.DEVIATIONS_OF_NOISE * fit().wholeNoise())) {
      return withoutLoad(call, time, prefill, decode);
    }
    // The server's metrics, or its slots, account for all of the queue.
    boolean restIsDecode =
        ServerQueue.of(call) != null
            || (judgement.slots().isLimited() && judgement.slots().count() > 1);
    decode = restIsDecode ? time : decode + size.unseen() * extraPaceAround(call);
    return split(call, prefill, Math.min(decode, time - prefill));
  }

  private Estimate splitWait(Sample call) {
    Size size = call.size();
    double time = afterSlotWait(call);
    double prefill = size.prefillOn(floor());
    double unseen = size.unseen() * call.pace();
    if (size.seen() < TOKENS_TO_TRUST_A_PACE) {
      unseen = Math.max(unseen, size.unseenOn(floor()));
    }
    double wait = time - unseen;
    double step = fit().knowsPace() ? call.pace() : 0;
    if (wait < prefill) {
      return withoutLoad(call, time, prefill, unseen);
    } else if (wait
        <= prefill * Math.exp(FloorFit.DEVIATIONS_OF_NOISE * fit().prefillNoise())
            + BATCH_STEPS * step) {
      return split(call, wait, unseen);
    }
    double slowerStep = step == 0 ? 0 : Math.max(0, step - size.seenOn(floor()) / size.seen());
    return split(call, prefill + BATCH_STEPS * slowerStep, unseen);
  }

  /**
   * Noise is shared in proportion. But a long prompt that is clearly faster than the floor has hit
   * a hidden cache, which saves only prefill.
   */
  private Estimate withoutLoad(Sample call, double time, double prefill, double unseen) {
    Size size = call.size();
    double scale = time / (prefill + unseen);
    boolean hit =
        size.uncached() >= Design.SHORTEST_CACHED_PREFIX
            && scale < Math.exp(-FloorFit.DEVIATIONS_OF_NOISE * fit().noise(size));
    double decode = hit ? Math.min(unseen, time) : scale * unseen;
    return split(call, time - decode, decode);
  }

  /** In a floor that may hold load, a long wait that no prompt explains may be a standing queue. */
  private Estimate split(Sample call, double prefill, double unseen) {
    Size size = call.size();
    double step = Math.max(call.pace(), floor().decodeMillis(size.prompt(), 1));
    boolean doubtful =
        !judgement.floor().basis().isUnloaded()
            && !judgement.slots().isLimited()
            && ServerQueue.of(call) == null
            && mayBeQueue(floor().overheadMillis(), step);
    double either =
        doubtful ? Math.max(0, prefill - (size.prefillOn(floor()) - floor().overheadMillis())) : 0;
    either = 2 * either > prefill ? either : 0;
    return new Estimate(null, prefill - either, either, unseen, judgement.floor(), unloaded(size));
  }

  private Estimate.@Nullable Unloaded unloaded(Size size) {
    Duration time = Durations.ofMillis(size.totalOn(judgement.floor()));
    Duration withNoise = Durations.ofMillis(judgement.withNoise(size));
    return judgement.covers(size)
        ? new Estimate.Unloaded(time, withNoise, judgement.floor().basis().isUnloaded())
        : null;
  }

  private FloorFit fit() {
    return judgement.fit();
  }

  /** What an extrapolated floor leaves of this one is slowdown, so it has no part in the split. */
  private Floor floor() {
    return fit().floor();
  }

  private double afterSlotWait(Sample call) {
    return call.untilOutput()
        - Math.max(0, knownWait(call, judgement.slots(), others) - fit().beforeSlot());
  }

  /**
   * Returns how much slower than the floor each token was for the calls that started around this
   * one. A queue adds about the same to neighbours, while a slow pace adds more to the longer
   * answer. So this is the slope of their differences, shrunk to zero within two standard errors.
   */
  private double extraPaceAround(Sample call) {
    double start = call.when().start();
    List<Sample> around =
        Stream.concat(latest.get().stream(), Stream.of(call))
            .sorted(Comparator.comparingDouble(other -> Math.abs(other.when().start() - start)))
            .limit(NEIGHBOURS)
            .sorted(Comparator.comparingDouble(other -> other.when().start()))
            .toList();
    double[] excess = around.stream().mapToDouble(this::excess).toArray();
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (int i = 1; i < excess.length; i++) {
      double x = (double) (around.get(i).size().generated() - around.get(i - 1).size().generated());
      double y = excess[i] - excess[i - 1];
      xx += x * x;
      xy += x * y;
      yy += y * y;
    }
    if (xy <= 0) {
      return 0;
    }
    double slope = xy / xx;
    // Successive differences share a call, which makes their variance half as large again.
    double variance = 1.5 * (yy - slope * xy) / (excess.length - 1) / xx;
    return Math.max(0, slope - 4 * variance / slope);
  }

  private double excess(Sample call) {
    return afterSlotWait(call) + call.afterOutput() - call.size().totalOn(floor());
  }
}
