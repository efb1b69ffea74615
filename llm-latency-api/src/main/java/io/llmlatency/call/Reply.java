package io.llmlatency.call;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What came back from a call. It holds no answer and no error text. */
@AutoValue
public abstract class Reply {
  private static final Predicate<String> RATE_LIMIT =
      Pattern.compile("(?i)^429$|rate_?limit|throttl|resource_exhausted|too_?many_?requests")
          .asPredicate();

  Reply() {}

  /** How the call ended. */
  public abstract Outcome outcome();

  /** The HTTP status. */
  public abstract Optional<Integer> httpStatus();

  /**
   * For a failure: the HTTP status, the exception's class, the provider's code for an error inside
   * a successful response, {@code stream_error}, {@code empty_response} or {@code truncated}.
   */
  public abstract Optional<String> errorType();

  /** The provider's id for the response. */
  public abstract Optional<String> id();

  /** The model that the server says it used. */
  public abstract Optional<String> model();

  /** The service tier that the server says it used, in the provider's spelling. */
  public abstract Optional<String> serviceTier();

  /** The provider or deployment that a router says it passed the call to. */
  public abstract Optional<String> upstream();

  /** The provider's word for why generation stopped. */
  public abstract Optional<String> finishReason();

  /** The server's token counts. */
  public abstract Usage usage();

  /** The server's timings. */
  public abstract ServerTimings reported();

  /** What the server's metrics showed during the call. */
  public abstract Optional<ServerLoad> serverLoad();

  /** How many streamed events held output of any kind. A chunk may hold several tokens. */
  public abstract Optional<Long> outputChunks();

  /** How many of those held reasoning or its summary. */
  public abstract long reasoningChunks();

  /**
   * How many tokens arrived at once with the first output other than a summary, if several did.
   * This is the server's running count, or else its final count shared out by the length of the
   * text. Reasoning that was counted but not streamed is not included.
   */
  public abstract Optional<Long> firstOutputTokens();

  /** The pauses between output chunks as the caller read them, shortest first. */
  public abstract List<Gap> gaps();

  /** Whether the provider refused the call for its rate or quota, by status or inside a 200. */
  public boolean isRateLimited() {
    return httpStatus().equals(Optional.of(429)) || errorType().filter(RATE_LIMIT).isPresent();
  }

  /** Returns a builder that holds these values. */
  public abstract Builder toBuilder();

  /** Returns a builder for a successful reply of which nothing else is known. */
  public static Builder builder() {
    return new AutoValue_Reply.Builder()
        .outcome(Outcome.OK)
        .usage(Usage.NONE)
        .reported(ServerTimings.NONE)
        .reasoningChunks(0)
        .gaps(List.of());
  }

  /** Builds a {@link Reply}. Null stands for absent. */
  @AutoValue.Builder
  public abstract static class Builder {
    Builder() {}

    public abstract Builder outcome(Outcome outcome);

    public abstract Builder httpStatus(@Nullable Integer status);

    public abstract Builder errorType(@Nullable String type);

    public abstract Builder id(@Nullable String id);

    public abstract Builder model(@Nullable String name);

    public abstract Builder serviceTier(@Nullable String tier);

    public abstract Builder upstream(@Nullable String name);

    public abstract Builder finishReason(@Nullable String reason);

    public abstract Builder usage(Usage usage);

    public abstract Builder reported(ServerTimings timings);

    public abstract Builder serverLoad(@Nullable ServerLoad load);

    public abstract Builder outputChunks(@Nullable Long chunks);

    public abstract Builder reasoningChunks(long chunks);

    public abstract Builder firstOutputTokens(@Nullable Long tokens);

    public abstract Builder gaps(List<Gap> gaps);

    abstract List<Gap> gaps();

    abstract Reply autoBuild();

    public Reply build() {
      return gaps(List.copyOf(gaps())).autoBuild();
    }
  }
}
