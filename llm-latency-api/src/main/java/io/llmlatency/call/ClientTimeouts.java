package io.llmlatency.call;

import com.google.auto.value.AutoValue;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The timeouts under which an HTTP client made one attempt. A timeout that is absent is unknown;
 * one that the client is known not to have is {@link #OFF}.
 */
@AutoValue
public abstract class ClientTimeouts {
  /** The value of a timeout that is known to be off. It is zero, as for sockets. */
  public static final Duration OFF = Duration.ZERO;

  /** The timeouts of a client of which nothing is known. */
  public static final ClientTimeouts UNKNOWN = builder().build();

  ClientTimeouts() {}

  /** The limit on opening a connection. */
  public abstract Optional<Duration> connect();

  /** The limit on each wait for bytes, often called the read timeout. */
  public abstract Optional<Duration> idle();

  /** The limit on the whole attempt, its body included, often called the call timeout. */
  public abstract Optional<Duration> total();

  /** A limit that ends when the response headers arrive, and leaves the body unguarded. */
  public abstract Optional<Duration> headers();

  /** The deadline that a request header asks the server or a proxy to enforce. */
  public abstract Optional<Duration> deadline();

  /** As {@link #deadline}, but for each wait for bytes. */
  public abstract Optional<Duration> idleDeadline();

  /** How many attempts the client makes at most, the first included. */
  public abstract Optional<Integer> maxAttempts();

  /** Returns a builder that holds these values. */
  public abstract Builder toBuilder();

  /** Returns a builder with everything unknown. */
  public static Builder builder() {
    return new AutoValue_ClientTimeouts.Builder();
  }

  /** Builds {@link ClientTimeouts}. Null stands for unknown. */
  @AutoValue.Builder
  public abstract static class Builder {
    Builder() {}

    public abstract Builder connect(@Nullable Duration limit);

    public abstract Builder idle(@Nullable Duration limit);

    public abstract Builder total(@Nullable Duration limit);

    public abstract Builder headers(@Nullable Duration limit);

    public abstract Builder deadline(@Nullable Duration limit);

    public abstract Builder idleDeadline(@Nullable Duration limit);

    public abstract Builder maxAttempts(@Nullable Integer attempts);

    public abstract ClientTimeouts build();
  }
}
