package io.llmlatency.internal.recording;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Turn;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.aggregation.TurnCall;
import io.llmlatency.internal.aggregation.TurnTimeline;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Gathers a turn. Most requests call no model, so until one does this is only a start time. */
public final class OpenTurn implements Turn {
  static final String HANDLE_PREFIX = "turn-";

  /** Nobody gives up on a model this soon. */
  private static final long SHORTEST_WAIT_NANOS = Duration.ofMillis(250).toNanos();

  private static final ThreadLocal<@Nullable OpenTurn> CURRENT = new ThreadLocal<>();

  final Pipeline pipeline;
  private final long startNanos;

  /** Weak, so that turns which are never closed form no chain. */
  private final @Nullable WeakReference<@Nullable OpenTurn> outer;

  private volatile String name;
  private @Nullable String id;
  private @Nullable TurnTimeline timeline;
  private volatile @Nullable Outcome ending;
  private long endNanos;
  private int callsInFlight;
  private volatile @Nullable LiveCall lastCall;

  /** Starts a turn. One that is made current gives the thread back its earlier turn when closed. */
  public OpenTurn(Pipeline pipeline, String name, boolean makeCurrent) {
    this.pipeline = pipeline;
    this.name = Checks.notBlank("name", name);
    this.startNanos = pipeline.nanoTime();
    this.outer = makeCurrent ? new WeakReference<>(CURRENT.get()) : null;
    if (makeCurrent) {
      CURRENT.set(this);
    }
  }

  /** A periodic task or a shared subscription may carry a turn for long after its end. */
  public static @Nullable OpenTurn current() {
    OpenTurn turn = CURRENT.get();
    return turn == null || turn.ending != null ? null : turn;
  }

  public static void setCurrent(@Nullable OpenTurn turn) {
    CURRENT.set(turn);
  }

  @Override
  public CallScope makeCurrent() {
    OpenTurn before = CURRENT.get();
    CURRENT.set(this);
    return () -> CURRENT.set(before);
  }

  @Override
  public String handle() {
    String handle = HANDLE_PREFIX + id();
    pipeline.turns().abandonExcess();
    return handle;
  }

  @Override
  public void rename(String name) {
    this.name = Checks.notBlank("name", name);
  }

  @Override
  public void fail(Throwable failure) {
    end(Ending.of(failure).outcome());
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void close() {
    if (CURRENT.get() == this) {
      CURRENT.set(outer == null ? null : outer.get());
    }
    end(Outcome.OK);
  }

  void abandon() {
    end(Outcome.ABANDONED);
  }

  synchronized String id() {
    if (id == null) {
      id = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
      if (ending == null) {
        pipeline.turns().add(id, this);
      }
    }
    return id;
  }

  /** Returns whether a call that starts now is a part of this. If so, its end must be reported. */
  boolean callStarted() {
    synchronized (this) {
      if (ending != null) {
        return false;
      }
      callsInFlight++;
      timeline();
      id();
    }
    pipeline.turns().abandonExcess();
    return true;
  }

  /** Whether a call started just before this succeeded and went on, so that nobody awaited it. */
  synchronized boolean leftInBackground(Timestamp start, Duration length) {
    long inside = endNanos - start.nanos();
    return ending == Outcome.OK
        && inside < SHORTEST_WAIT_NANOS
        && length.toNanos() - inside > SHORTEST_WAIT_NANOS;
  }

  /** Takes a call that the listeners have been given, or null if it was no part of this. */
  void callEnded(LiveCall live, @Nullable CallRecord call) {
    Optional<TurnRecord> record;
    synchronized (this) {
      callsInFlight--;
      if (call != null) {
        timeline().add(TurnCall.of(call), momentOf(live.start().nanos()));
        lastCall = live;
      }
      record = finishIfOver();
    }
    record.ifPresent(this::publish);
  }

  /** Notes a request other than a model call, which has just ended. */
  synchronized void partEnded(TurnPart part, Timestamp start) {
    if (ending == null) {
      timeline().add(part, momentOf(start.nanos()), momentOf(pipeline.nanoTime()));
    }
  }

  private void end(Outcome outcome) {
    Optional<TurnRecord> record;
    synchronized (this) {
      if (ending != null) {
        return;
      }
      ending = outcome;
      endNanos = pipeline.nanoTime();
      if (id != null) {
        pipeline.turns().remove(id);
      }
      if (timeline != null) {
        boolean dropped = outcome == Outcome.ABANDONED && callsInFlight == 0;
        timeline.endAt(dropped ? timeline.lastCallEnd() : momentOf(endNanos));
      }
      record = finishIfOver();
    }
    record.ifPresent(this::publish);
  }

  /**
   * The last call's span is current meanwhile, so that the turn's metrics get it as an exemplar.
   */
  private void publish(TurnRecord record) {
    LiveCall last = requireNonNull(lastCall);
    lastCall = null;
    try (CallScope unused = last.makeCurrent()) {
      pipeline.publish(record);
    }
  }

  private Optional<TurnRecord> finishIfOver() {
    TurnTimeline whole = timeline;
    Outcome outcome = ending;
    if (whole == null || outcome == null || callsInFlight > 0) {
      return Optional.empty();
    }
    timeline = null; // A thread or a subscription may keep this turn for long.
    Timestamp now = pipeline.now();
    Instant startedAt = now.wall().minus(momentOf(now.nanos()));
    return whole.finish(id(), Names.capped(name), startedAt, outcome);
  }

  private TurnTimeline timeline() {
    if (timeline == null) {
      timeline = new TurnTimeline();
    }
    return timeline;
  }

  private Duration momentOf(long nanos) {
    return Durations.ofNanos(Math.max(0, nanos - startNanos));
  }
}
