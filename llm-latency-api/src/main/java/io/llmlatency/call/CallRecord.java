package io.llmlatency.call;

import com.google.auto.value.AutoValue;
import io.llmlatency.floor.Floor;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.floor.Reading;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A finished call: the evidence, and what follows from it. */
@AutoValue
public abstract class CallRecord {
  private static final List<Phase> AT_SERVER =
      List.of(Phase.QUEUE, Phase.PREFILL, Phase.SERVER, Phase.DECODE);

  static {
    Reading.setAccess(new Reading.Access(call -> call.reading, (call, it) -> call.reading = it));
  }

  /** Lets the diagnosis read this call again. It is set before any listener gets the record. */
  private @Nullable Reading reading;

  CallRecord() {}

  /** What was observed. */
  public abstract Evidence evidence();

  /**
   * The call's time by phase, in the order of {@link Phase}. The values are never negative and add
   * up to {@link #duration}. A phase that does not apply or cannot be seen has no entry.
   */
  public abstract Map<Phase, Duration> phases();

  /** Whether queue and prefill were reported, estimated or not told apart. */
  public abstract Split split();

  /** Why the call has a {@link Phase#SERVER} phase, if it has one. */
  public abstract Optional<UnsplitReason> unsplitReason();

  /**
   * The round trip in the network phase. It is the {@link Timeline#handshake}, which reaches only
   * the nearest hop, or without one the client's wait less the time that the server reports.
   */
  public abstract Optional<Duration> roundTrip();

  /**
   * The time from the first output to the last, divided by the tokens that were made in it. Absent
   * with fewer than two chunks, for a burst, a slow consumer or work besides inference, and when
   * the number of those tokens cannot be known.
   */
  public abstract Optional<Duration> timePerOutputToken();

  /**
   * The part of prefill and decode beyond the floor, as in a crowded batch. It is an estimate, and
   * not a phase: the call's load is its queue plus this. It is zero within the server's usual
   * noise, and absent until the model has a floor.
   */
  public abstract Optional<Duration> slowdown();

  /** The floor that this call was read against, if its model had one that holds for it. */
  public abstract Optional<Floor> floor();

  /**
   * What this call takes by its floor: the most that the server would have taken with no load. It
   * is an estimate, and is known even for some calls that cannot be split.
   */
  public abstract Optional<Duration> unloadedTime();

  /**
   * The time at the server that is not shown to be {@link #load}, and may still be. Absent if it is
   * known to be {@link #work}, and for a call that failed before any output.
   */
  public abstract Optional<Duration> workOrLoad();

  /** The flags of the evidence, and those that follow from it. */
  public abstract Set<Flag> flags();

  /** What was asked for. */
  public CallRequest request() {
    return evidence().request();
  }

  /** When things happened. */
  public Timeline timeline() {
    return evidence().timeline();
  }

  /** What came back. */
  public Reply reply() {
    return evidence().reply();
  }

  /** How the call ended. */
  public Outcome outcome() {
    return reply().outcome();
  }

  /** From the start of the call to its end. */
  public Duration duration() {
    return timeline().end();
  }

  /** Returns the time in one phase. */
  public Optional<Duration> phase(Phase phase) {
    return Optional.ofNullable(phases().get(phase));
  }

  /**
   * The time that only capacity or a fallback would save: queue plus {@link #slowdown}. Where the
   * two cannot be told apart, it is the time at the server beyond {@link #unloadedTime}.
   */
  public Optional<Duration> load() {
    if (slowdown().isPresent()) {
      return slowdown().map(phases().getOrDefault(Phase.QUEUE, Duration.ZERO)::plus);
    }
    return unloadedTime().map(unloaded -> Durations.excess(serverTime(), unloaded));
  }

  /**
   * The time at the server that is not {@link #load}, if the floor is {@linkplain
   * io.llmlatency.floor.Basis#isUnloaded known to be unloaded}.
   */
  public Optional<Duration> work() {
    return workOrLoad().isPresent() ? Optional.empty() : load().map(serverTime()::minus);
  }

  /** Queue, prefill, decode and any server time that could not be split. */
  public Duration serverTime() {
    long nanos = 0;
    for (Phase phase : AT_SERVER) {
      nanos += phases().getOrDefault(phase, Duration.ZERO).toNanos();
    }
    return Duration.ofNanos(nanos);
  }

  /** The pauses between output chunks, or none where they would not show the server's pace. */
  public List<Gap> interTokenLatency() {
    boolean distorted =
        flags().contains(Flag.SLOW_CONSUMER)
            || flags().contains(Flag.BURST)
            || flags().contains(Flag.SERVER_WORK)
            || flags().contains(Flag.CACHED_ANSWER)
            || flags().contains(Flag.MULTIPLE_CHOICES);
    return distorted ? List.of() : reply().gaps();
  }

  /**
   * Whether a flag says that this call looks like an overloaded server for another reason. Hidden
   * reasoning is no such reason once the call is split, since its time is then in decode.
   */
  public boolean looksLikeSlowServer() {
    for (Flag flag : flags()) {
      if (flag.looksLikeSlowServer()
          && (flag != Flag.HIDDEN_REASONING || split() == Split.UNKNOWN)) {
        return true;
      }
    }
    return false;
  }

  /** Returns a builder that holds these values. */
  public abstract Builder toBuilder();

  /** Returns a builder. Programs get records from a listener, and need this only in tests. */
  public static Builder builder(Evidence evidence) {
    return new AutoValue_CallRecord.Builder().evidence(evidence).flags(evidence.flags());
  }

  /** Builds a {@link CallRecord}. Null stands for absent. */
  @AutoValue.Builder
  public abstract static class Builder {
    Builder() {}

    public abstract Builder evidence(Evidence evidence);

    public abstract Builder phases(Map<Phase, Duration> phases);

    public abstract Builder split(Split split);

    public abstract Builder unsplitReason(@Nullable UnsplitReason reason);

    public abstract Builder roundTrip(@Nullable Duration time);

    public abstract Builder timePerOutputToken(@Nullable Duration time);

    public abstract Builder slowdown(@Nullable Duration slowdown);

    public abstract Builder floor(@Nullable Floor floor);

    public abstract Builder unloadedTime(@Nullable Duration time);

    public abstract Builder workOrLoad(@Nullable Duration time);

    public abstract Builder flags(Set<Flag> flags);

    abstract Map<Phase, Duration> phases();

    abstract Set<Flag> flags();

    abstract CallRecord autoBuild();

    public CallRecord build() {
      Set<Flag> ordered = EnumSet.noneOf(Flag.class);
      ordered.addAll(flags());
      return phases(Collections.unmodifiableMap(new EnumMap<>(phases())))
          .flags(Collections.unmodifiableSet(ordered))
          .autoBuild();
    }
  }
}
