package io.llmlatency.internal.floor;

import io.llmlatency.call.UnsplitReason;
import io.llmlatency.floor.Floor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the latest calls of one floor, and now and then has them judged. Calls come under their
 * endpoint's lock.
 *
 * <p>A judgement is made on another thread. So that a log replays to the same figures, it takes
 * effect at a fixed point among the calls; a call that gets there first makes it itself.
 */
public final class FloorLearner {
  static final int WINDOW = 256;
  private static final double MILLIS_TO_JUDGE = 100;
  private static final int CALLS_TO_JUDGE = 32;
  private static final int SAMPLED_AT_ONCE = 16;

  private final Server server;
  private final Deque<Sample> window = new ArrayDeque<>();
  private final FitSchedule schedule = new FitSchedule();
  private final SlowKinds slowKinds;
  private volatile @Nullable Judgement judgement;
  private @Nullable Pending pending;
  private double sampleCredit;

  FloorLearner(@Nullable Floor given, Server server) {
    this.server = server;
    this.judgement = given == null ? null : Judgement.given(given);
    this.slowKinds = new SlowKinds(() -> new FloorLearner(null, server));
  }

  /** Returns the learner for calls of a kind: this one, unless they are slow by themselves. */
  public FloorLearner forKind(String kind) {
    return slowKinds.learnerFor(kind).orElse(this);
  }

  /** Reads a call against the floor that the calls before it have shown. */
  public Estimate estimate(Sample call) {
    if (pending != null && pending.isDue(call)) {
      Pending due = pending;
      pending = null;
      judgement = due.get();
    }
    Judgement known = judgementFor(call.size());
    Estimate byFloor =
        known == null
            ? Estimate.none(UnsplitReason.NO_FLOOR)
            : new Estimator(
                    known,
                    server.calls(),
                    () ->
                        window.stream()
                            .skip(Math.max(0, window.size() - Judge.LATEST_CALLS))
                            .toList())
                .estimate(call);
    return Estimator.orByMetrics(byFloor, call);
  }

  /** Returns what is needed to read a call again later. */
  public Reading reading(Sample call) {
    return new Reading(this, call, forKind(call.clues().kind()).judgementFor(call.size()));
  }

  /** Learns from a call that has ended, and whose times hold nothing but queue and inference. */
  public void learn(Sample call) {
    Judgement known = judgementFor(call.size());
    boolean covered = known != null && known.covers(call.size());
    if (covered && !isInSample(call)) {
      return;
    }
    double unloaded = known != null && covered ? call.size().totalOn(known.floor()) : 0;
    add(call, Math.log((call.untilOutput() + call.afterOutput()) / unloaded));
    if (covered) {
      slowKinds.note(call, unloaded, this::handOver);
    }
  }

  /** Returns the floor in use for a prompt, if the calls tell its parts apart. */
  Optional<Floor> floorFor(long promptTokens) {
    return ifSeparated(judgementFor(new Size(promptTokens, 0, 0, 0))).map(Judgement::floor);
  }

  /** Returns the floor by every call so far, if they tell its parts apart. */
  Optional<Floor> floorNow() {
    return ifSeparated(judgeNow()).map(Judgement::floor);
  }

  /** Judges every call so far. This changes nothing, since a replay would not do it. */
  @Nullable Judgement judgeNow() {
    Supplier<Judgement> next;
    server.lock().lock();
    try {
      if (window.size() < Judge.FEWEST_CALLS) {
        return judgement;
      }
      next = nextJudgement();
    } finally {
      server.lock().unlock();
    }
    return next.get();
  }

  private @Nullable Judgement judgementFor(Size size) {
    Judgement known = judgement;
    return known == null ? null : known.forSize(size);
  }

  /**
   * Of calls that start together, the fastest end first. A provider's usual pace therefore needs a
   * window that lasts several calls, however many run at once.
   */
  private boolean isInSample(Sample call) {
    sampleCredit += (double) SAMPLED_AT_ONCE / Math.max(SAMPLED_AT_ONCE, call.when().inFlight());
    boolean isDue = sampleCredit >= 1;
    sampleCredit %= 1;
    // The calls in flight may all be to other models.
    boolean ranAlone = window.isEmpty() || window.getLast().when().end() <= call.when().start();
    return isDue || ranAlone || !server.isHosted();
  }

  private void add(Sample call, double distance) {
    window.addLast(call);
    if (window.size() > WINDOW) {
      window.removeFirst();
    }
    boolean mayFit = pending == null && window.size() >= Judge.FEWEST_CALLS;
    if (schedule.add(distance, call.when().end(), mayFit)) {
      pending = new Pending(nextJudgement(), call.when().end() + MILLIS_TO_JUDGE);
      ForkJoinPool.commonPool().execute(pending::prepare);
    }
  }

  private void handOver(String kind, FloorLearner apart) {
    window.stream()
        .filter(call -> call.clues().kind().equals(kind))
        .forEach(call -> apart.add(call, 0));
    window.removeIf(call -> call.clues().kind().equals(kind));
  }

  /** Copies what the next judgement needs, so that it can be made without the lock. */
  private Supplier<Judgement> nextJudgement() {
    List<Sample> calls = List.copyOf(window);
    RecentCalls others = server.calls().copy();
    Pending underWay = pending;
    Judgement known = judgement;
    return () ->
        new Judge(underWay == null ? known : underWay.get(), calls, others, server.isHosted())
            .judgement();
  }

  private static Optional<Judgement> ifSeparated(@Nullable Judgement judgement) {
    return Optional.ofNullable(judgement).filter(it -> it.fit().separatesPace());
  }

  /** A judgement that is made once, by the first thread to need it. */
  private static final class Pending {
    private final Lock lock = new ReentrantLock();
    private final Supplier<Judgement> task;
    private final double dueAt;
    private int calls;
    private @Nullable Judgement result;

    Pending(Supplier<Judgement> task, double dueAt) {
      this.task = task;
      this.dueAt = dueAt;
    }

    boolean isDue(Sample call) {
      return ++calls > CALLS_TO_JUDGE || call.when().end() >= dueAt;
    }

    void prepare() {
      try {
        get();
      } catch (RuntimeException fault) {
        // The call that needs the result meets the same fault, and counts it.
      }
    }

    Judgement get() {
      lock.lock();
      try {
        if (result == null) {
          result = task.get();
        }
        return result;
      } finally {
        lock.unlock();
      }
    }
  }
}
