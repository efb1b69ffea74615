package io.llmlatency.timeout;

import com.google.auto.value.AutoValue;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A timeout that does not fit the calls of a scenario, or the timeouts around it. */
@AutoValue
public abstract class TimeoutFinding {
  /** What is wrong. */
  public enum Kind {
    /** No call to an endpoint has had a byte in reply, so a longer limit may not help. */
    NO_RESPONSE,
    /**
     * Over 1% of calls have their whole answer, and run into a limit only because the stream stays
     * open.
     */
    STREAM_LEFT_OPEN,
    /** The limit is below the P99 of what calls need, or below an {@link Expectation}. */
    TOO_SHORT,
    /** Calls fail at one duration that no known limit explains. */
    UNDECLARED_HOP,
    /**
     * The limit is only a little above the P99 of what calls need, or above an {@link Expectation}.
     */
    LITTLE_HEADROOM,
    /** An answer that runs to {@code max_tokens} would not finish in time. */
    MAX_TOKENS_OUT_OF_REACH,
    /** The hop gives up before those inside it, whose work is then wasted. */
    INVERTED_DEADLINES,
    /** The attempts and their back-off can outlast the caller's deadline. */
    RETRIES_EXCEED_DEADLINE,
    /** No known timeout ends a call whose body stalls. */
    UNGUARDED_BODY
  }

  /** How much it matters, from least to most. */
  public enum Severity {
    /** Worth knowing, but possibly intended. It is not logged. */
    INFO,
    /** Calls will suffer if they get a little slower, or if a server stalls. */
    WARNING,
    /** Healthy calls are cut, or will be. */
    ERROR
  }

  /** Where {@link #needed} comes from. */
  public enum Basis {
    /** Measured on calls. */
    OBSERVED,
    /** Measured on calls that were cut, and so would have needed more. */
    AT_LEAST,
    /** Projected, or inferred from calls whose silences were not recorded. */
    ESTIMATED,
    /** An {@link Expectation}, an objective or the settings themselves. */
    STATED
  }

  /** The {@link #hop} of an {@link Kind#UNDECLARED_HOP}. */
  public static final String UNDECLARED = "undeclared";

  TimeoutFinding() {}

  /** What is wrong. */
  public abstract Kind kind();

  /** How much it matters. */
  public abstract Severity severity();

  /** The scenario whose calls it concerns. */
  public abstract String scenario();

  /** The name of the binding hop: a declared one, {@link Hop#CLIENT} or {@link #UNDECLARED}. */
  public abstract String hop();

  /** What the hop's timeout measures, if it has one and that is known. */
  public abstract Optional<LimitKind> limitKind();

  /** The hop's timeout. For an undeclared hop, it is where the failures cluster. */
  public abstract Optional<Duration> limit();

  /** The time that the limit is compared with. */
  public abstract Optional<Duration> needed();

  /** Where the needed time comes from. */
  public abstract Basis basis();

  /** How many calls were judged. */
  public abstract int calls();

  /** The share of those calls that the finding puts at risk, from 0 to 1. Absent with no calls. */
  public abstract Optional<Double> shareAtRisk();

  /** The value to set. The {@link #message} says where. */
  public abstract Optional<Duration> suggested();

  /** All of it in one sentence. */
  public abstract String message();

  /**
   * False for an error that the latest calls no longer show; see {@link
   * TimeoutCheck.Builder#wholeRun}.
   */
  public abstract boolean isCurrent();

  /** Returns the {@link #message}. */
  @Override
  public final String toString() {
    return message();
  }

  /** What makes two findings the same one, whatever their figures. */
  record Subject(Kind kind, String scenario, String hop, Optional<LimitKind> limitKind) {}

  abstract Builder toBuilder();

  Subject subject() {
    return new Subject(kind(), scenario(), hop(), limitKind());
  }

  static Builder builder(Kind kind, Severity severity, String scenario) {
    return new AutoValue_TimeoutFinding.Builder()
        .kind(kind)
        .severity(severity)
        .scenario(scenario)
        .basis(Basis.STATED)
        .isCurrent(true)
        .calls(0);
  }

  @AutoValue.Builder
  abstract static class Builder {
    abstract Builder kind(Kind kind);

    abstract Builder severity(Severity severity);

    abstract Builder scenario(String name);

    abstract Builder hop(String name);

    abstract Builder limitKind(@Nullable LimitKind kind);

    abstract Builder limit(Duration limit);

    abstract Builder needed(Duration time);

    abstract Builder basis(Basis basis);

    abstract Builder calls(int calls);

    abstract Builder shareAtRisk(double share);

    abstract Builder suggested(@Nullable Duration setting);

    abstract Builder message(String sentence);

    abstract Builder isCurrent(boolean current);

    abstract String scenario();

    abstract TimeoutFinding build();

    Builder at(Hop hop) {
      return hop(hop.name()).limitKind(hop.kind()).limit(hop.limit());
    }

    Builder atRisk(long atRisk, int calls) {
      return calls == 0 ? this : calls(calls).shareAtRisk((double) atRisk / calls);
    }

    /** Completes the sentence that begins with the scenario. */
    TimeoutFinding withMessage(String rest) {
      // A scenario may come from a request header, and the sentence goes to a log.
      return message("In scenario " + scenario().replaceAll("\\p{Cc}", " ") + ", " + rest + ".")
          .build();
    }
  }
}
