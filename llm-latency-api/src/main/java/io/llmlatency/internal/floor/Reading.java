package io.llmlatency.internal.floor;

import io.llmlatency.call.CallRecord;
import io.llmlatency.floor.Basis;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a call so that it can be read again, once later calls have shown more. On a busy
 * server, the first floors are far too high.
 */
public final class Reading {
  private static volatile Access access = new Access(call -> null, (call, reading) -> {});

  private final FloorLearner learner;
  private final Sample call;
  private final @Nullable Verdict then;

  /** How a record holds its reading, which is no part of its API. */
  public record Access(
      Function<CallRecord, @Nullable Reading> get, BiConsumer<CallRecord, Reading> set) {}

  /**
   * A call by the best floor that is known for it. Times are in milliseconds.
   *
   * @param unloaded the most that it would take with no load
   * @param slowerDecode how much longer than by the floor its seen tokens took
   * @param withNoise the most that it would take with the server's usual noise too
   * @param signs the signs of load in the calls around it
   */
  public record Verdict(
      double unloaded, double slowerDecode, double withNoise, Basis basis, Set<Sign> signs) {}

  /** Reads many calls, and judges each floor only once. Not thread-safe. */
  public static final class Hindsight {
    private final IdentityHashMap<FloorLearner, Optional<Judgement>> judged =
        new IdentityHashMap<>();

    public Optional<Verdict> on(Reading reading) {
      Sample call = reading.call;
      Verdict then = reading.then;
      Judgement now =
          judged
              .computeIfAbsent(
                  reading.learner.forKind(call.clues().kind()),
                  learner -> Optional.ofNullable(learner.judgeNow()))
              .map(judgement -> judgement.forSize(call.size()))
              .orElse(null);
      if (now == null || !now.covers(call.size()) || call.when().end() < now.holdsSince()) {
        return Optional.ofNullable(then);
      }
      boolean isLatest = call.when().end() >= now.latestSince();
      if (then == null || (isLatest && !now.signs().isEmpty())) {
        return Optional.of(verdict(call, now, isLatest ? now.signs() : Set.of()));
      }
      // A provider's usual pace is that of the time of the call.
      return Optional.of(
          then.basis == Basis.HOSTED && !isLatest ? then : verdict(call, now, then.signs));
    }
  }

  Reading(FloorLearner learner, Sample call, @Nullable Judgement then) {
    this.learner = learner;
    this.call = call;
    this.then = then != null && then.covers(call.size()) ? verdict(call, then, then.signs()) : null;
  }

  private static Verdict verdict(Sample call, Judgement by, Set<Sign> signs) {
    Size size = call.size();
    double slowerDecode = call.afterOutput() - size.seenOn(by.floor());
    return new Verdict(
        size.totalOn(by.floor()), slowerDecode, by.withNoise(size), by.floor().basis(), signs);
  }

  public static void setAccess(Access given) {
    access = given;
  }

  public static @Nullable Reading of(CallRecord call) {
    return access.get.apply(call);
  }

  public Sample sample() {
    return call;
  }

  public void attachTo(CallRecord record) {
    access.set.accept(record, this);
  }
}
