package io.llmlatency.call;

import com.google.auto.value.AutoValue;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The server's own figures for a call, uncut: they may exceed what the client saw. */
@AutoValue
public abstract class ServerTimings {
  /** No timings at all. */
  public static final ServerTimings NONE = builder().build();

  ServerTimings() {}

  /** Waiting for the scheduler. */
  public abstract Optional<Duration> queue();

  /** Waiting in a router before the server, which may have a queue of its own too. */
  public abstract Optional<Duration> routerQueue();

  /** Processing the prompt, without the queue. */
  public abstract Optional<Duration> prefill();

  /** From the first generated token to the last. */
  public abstract Optional<Duration> decode();

  /** Finding and loading the model. */
  public abstract Optional<Duration> load();

  /** From the receipt of the request to the end of the answer, the queue included. */
  public abstract Optional<Duration> total();

  /** From the receipt of the request to the sending of the response headers. */
  public abstract Optional<Duration> untilHeaders();

  /** Returns these timings with every timing that {@code later} has replaced by it. */
  public ServerTimings updatedBy(ServerTimings later) {
    return builder()
        .queue(later.queue().or(this::queue).orElse(null))
        .routerQueue(later.routerQueue().or(this::routerQueue).orElse(null))
        .prefill(later.prefill().or(this::prefill).orElse(null))
        .decode(later.decode().or(this::decode).orElse(null))
        .load(later.load().or(this::load).orElse(null))
        .total(later.total().or(this::total).orElse(null))
        .untilHeaders(later.untilHeaders().or(this::untilHeaders).orElse(null))
        .build();
  }

  /** Returns a builder with every timing absent. */
  public static Builder builder() {
    return new AutoValue_ServerTimings.Builder();
  }

  /** Builds {@link ServerTimings}. Null stands for absent. */
  @AutoValue.Builder
  public abstract static class Builder {
    Builder() {}

    public abstract Builder queue(@Nullable Duration time);

    public abstract Builder routerQueue(@Nullable Duration time);

    public abstract Builder prefill(@Nullable Duration time);

    public abstract Builder decode(@Nullable Duration time);

    public abstract Builder load(@Nullable Duration time);

    public abstract Builder total(@Nullable Duration time);

    public abstract Builder untilHeaders(@Nullable Duration time);

    public abstract ServerTimings build();
  }
}
