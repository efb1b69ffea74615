package io.llmlatency.call;

import com.google.auto.value.AutoValue;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** When things happened in a call. Moments count from {@link CallRequest#startedAt}. */
@AutoValue
public abstract class Timeline {
  Timeline() {}

  /** The moment when the HTTP client began the last attempt. Absent if no HTTP was seen. */
  public abstract Optional<Duration> attemptStart();

  /** The moment when the request was fully written. */
  public abstract Optional<Duration> sent();

  /** The moment when the response headers arrived. This is neither network time nor TTFT. */
  public abstract Optional<Duration> headers();

  /**
   * The moment when the stream first marked the start of generation without any output, as when it
   * opens a block of reasoning. Some gateways send such a marker early or late.
   */
  public abstract Optional<Duration> generationStart();

  /** The moment when the first output of any kind arrived (TTFT). Absent unless streamed. */
  public abstract Optional<Duration> firstToken();

  /** The moment when the first output other than reasoning arrived. */
  public abstract Optional<Duration> firstAnswer();

  /** The moment when the tenth output chunk arrived. */
  public abstract Optional<Duration> tenthToken();

  /** The moment when the last output chunk arrived. */
  public abstract Optional<Duration> lastToken();

  /** The moment of the terminal event, end of body, failure or close, whichever was first. */
  public abstract Duration end();

  /**
   * The moment that gives this call its place among its endpoint's calls, if it was recorded after
   * one that ended later. A replay in this order gives the same estimates as the process did.
   */
  public abstract Optional<Duration> recorded();

  /** How long the name lookup took. Absent on a pooled connection. */
  public abstract Optional<Duration> dns();

  /** How long connecting took, with failed attempts and without TLS. Absent if it was pooled. */
  public abstract Optional<Duration> connect();

  /** How long the TLS handshake took. Absent on a pooled connection. */
  public abstract Optional<Duration> tls();

  /** How long the connection's TCP handshake took, whichever call made it. */
  public abstract Optional<Duration> handshake();

  /** The longest wait for any byte, pings included, after the request was sent. */
  public abstract Optional<Duration> longestSilence();

  /**
   * How long an earlier attempt waited in vain for a reply, until a timeout ended it. Only for the
   * latest such attempt of a wrapped call, whose attempts have no records of their own.
   */
  public abstract Optional<Duration> timedOutAttempt();

  /** The most by which the caller's late reading can have delayed the first token. */
  public abstract Duration consumerDelayBeforeFirstToken();

  /** The most by which the caller's late reading can have delayed everything after that. */
  public abstract Duration consumerDelayAfterFirstToken();

  /** The turn whose last call this is. Only a call from a log has it: a turn outlasts its calls. */
  public abstract Optional<TurnRecord> endedTurn();

  /** Returns a builder that holds these values. */
  public abstract Builder toBuilder();

  /** Returns a builder with no consumer delay and all else absent. The end is required. */
  public static Builder builder() {
    return new AutoValue_Timeline.Builder()
        .consumerDelayBeforeFirstToken(Duration.ZERO)
        .consumerDelayAfterFirstToken(Duration.ZERO);
  }

  /** Builds a {@link Timeline}. Null stands for absent. */
  @AutoValue.Builder
  public abstract static class Builder {
    Builder() {}

    public abstract Builder attemptStart(@Nullable Duration moment);

    public abstract Builder sent(@Nullable Duration moment);

    public abstract Builder headers(@Nullable Duration moment);

    public abstract Builder generationStart(@Nullable Duration moment);

    public abstract Builder firstToken(@Nullable Duration moment);

    public abstract Builder firstAnswer(@Nullable Duration moment);

    public abstract Builder tenthToken(@Nullable Duration moment);

    public abstract Builder lastToken(@Nullable Duration moment);

    public abstract Builder end(Duration moment);

    public abstract Builder recorded(@Nullable Duration moment);

    public abstract Builder dns(@Nullable Duration time);

    public abstract Builder connect(@Nullable Duration time);

    public abstract Builder tls(@Nullable Duration time);

    public abstract Builder handshake(@Nullable Duration time);

    public abstract Builder longestSilence(@Nullable Duration time);

    public abstract Builder timedOutAttempt(@Nullable Duration time);

    public abstract Builder consumerDelayBeforeFirstToken(Duration time);

    public abstract Builder consumerDelayAfterFirstToken(Duration time);

    public abstract Builder endedTurn(@Nullable TurnRecord turn);

    public abstract Timeline build();
  }
}
