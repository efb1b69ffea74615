package io.llmlatency.call;

import com.google.auto.value.AutoValue;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a call asked for, and when. It holds no prompt, credential or query string. */
@AutoValue
public abstract class CallRequest {

  /** The scenario of a call that was given none. */
  public static final String DEFAULT_SCENARIO = "default";

  CallRequest() {}

  /** The caller's own name for this call. */
  public abstract Optional<String> id();

  /** The trace that the call is a part of, from its span or else its {@code traceparent} header. */
  public abstract Optional<String> traceId();

  /** False if the trace is known to have been dropped by its sampler, so that no backend has it. */
  public abstract boolean traceSampled();

  /** The {@link TurnRecord#id} of the turn that the call is a part of. Known once it has ended. */
  public abstract Optional<String> turnId();

  /** The wall-clock time from which the call's {@link Timeline} counts. */
  public abstract Instant startedAt();

  /** The server, as {@code host:port}. */
  public abstract Optional<String> endpoint();

  /** OpenTelemetry's name for the provider or, on an unknown host, for the API that it speaks. */
  public abstract Optional<String> provider();

  /** OpenTelemetry's name for the operation, such as {@code chat}. */
  public abstract String operation();

  /** The requested model. */
  public abstract Optional<String> model();

  /** The caller's name for this kind of call, such as {@code long-document}. */
  public abstract String scenario();

  /** Whether the answer was streamed or, until it arrives, was asked to be. */
  public abstract boolean streamed();

  /** The request's cap on output tokens. */
  public abstract Optional<Long> maxTokens();

  /** The size of the request's body. */
  public abstract Optional<Long> bytes();

  /** The size of the prompt in tokens, as the caller declared it. */
  public abstract Optional<Long> promptTokens();

  /** Whether the request asked the model to reason. */
  public abstract boolean asksForReasoning();

  /**
   * Whether part of the prompt is kept elsewhere, as a file or an earlier response is, so that
   * {@link #bytes} understates it. Not logged.
   */
  public abstract boolean refersToStoredInput();

  /** The number of the attempt that this call describes, from 1. */
  public abstract int attempt();

  /** How many other calls of this process to the endpoint were in flight at the start. */
  public abstract Optional<Integer> inFlightAtStart();

  /** The timeouts of the HTTP client, as far as they are known. */
  public abstract ClientTimeouts timeouts();

  /** Whether the SDK records a span of its own for this call, with its token counts. Not logged. */
  public abstract boolean tracedByClient();

  /** What a queue guard did with the call, if one saw it. */
  public abstract Optional<GuardDecision> guardDecision();

  /** Returns a builder that holds these values. */
  public abstract Builder toBuilder();

  /** Returns a builder for the first attempt of a streamed chat in the default scenario. */
  public static Builder builder(Instant startedAt) {
    return new AutoValue_CallRequest.Builder()
        .startedAt(startedAt)
        .operation("chat")
        .scenario(DEFAULT_SCENARIO)
        .streamed(true)
        .asksForReasoning(false)
        .refersToStoredInput(false)
        .tracedByClient(false)
        .traceSampled(true)
        .timeouts(ClientTimeouts.UNKNOWN)
        .attempt(1);
  }

  /** Builds a {@link CallRequest}. Null stands for absent. */
  @AutoValue.Builder
  public abstract static class Builder {
    Builder() {}

    public abstract Builder id(@Nullable String id);

    public abstract Builder traceId(@Nullable String id);

    public abstract Builder traceSampled(boolean sampled);

    public abstract Builder turnId(@Nullable String id);

    public abstract Builder startedAt(Instant time);

    public abstract Builder endpoint(@Nullable String hostAndPort);

    public abstract Builder provider(@Nullable String name);

    public abstract Builder operation(String name);

    public abstract Builder model(@Nullable String name);

    public abstract Builder scenario(String name);

    public abstract Builder streamed(boolean streamed);

    public abstract Builder maxTokens(@Nullable Long tokens);

    public abstract Builder bytes(@Nullable Long bytes);

    public abstract Builder promptTokens(@Nullable Long tokens);

    public abstract Builder asksForReasoning(boolean asks);

    public abstract Builder refersToStoredInput(boolean refers);

    public abstract Builder attempt(int number);

    public abstract Builder inFlightAtStart(@Nullable Integer calls);

    public abstract Builder timeouts(ClientTimeouts timeouts);

    public abstract Builder tracedByClient(boolean traced);

    public abstract Builder guardDecision(@Nullable GuardDecision decision);

    public abstract CallRequest build();
  }
}
