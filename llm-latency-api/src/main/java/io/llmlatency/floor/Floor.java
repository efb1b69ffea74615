package io.llmlatency.floor;

import com.google.auto.value.AutoValue;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.PromptSize;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The least that a call takes at a server: fixed overhead, prefill, and a pace for each output
 * token. That is the call's work if the {@link #basis} says that the floor holds no load.
 *
 * <p>With {@code n} prompt tokens, of which {@code k} are cached, the wait for the first token is
 * {@code overheadMillis + millisPerToken × (n − k) + millisPerTokenSquared × (n² − k²) +
 * millisPerCachedToken × k}. Each later token takes {@code millisPerOutputToken +
 * millisPerOutputTokenPerContextToken × the tokens before it}. A term that is not known is zero.
 */
@AutoValue
public abstract class Floor {
  /** More than any model takes. */
  private static final long ANY_SIZE = 100_000_000;

  private static final double LONGEST_MILLIS = (double) Duration.ofDays(365).toMillis();

  Floor() {}

  /** Declares a fixed overhead, which may be zero, and a steady rate of prompt processing. */
  public static Floor of(Duration overhead, double tokensPerSecond) {
    checkPositive("tokensPerSecond", tokensPerSecond);
    return builder()
        .overheadMillis(Durations.toMillis(overhead))
        .millisPerToken(1_000 / tokensPerSecond)
        .build();
  }

  /** Declares the same wait for every prompt, as suits a scenario whose prompts are alike. */
  public static Floor of(Duration wait) {
    return builder().overheadMillis(Durations.toMillis(Checks.positive("wait", wait))).build();
  }

  /**
   * Returns a builder for a declared floor in which every term is zero, for prompts of any size.
   */
  public static Builder builder() {
    return new AutoValue_Floor.Builder()
        .overheadMillis(0)
        .millisPerToken(0)
        .millisPerTokenSquared(0)
        .millisPerCachedToken(0)
        .millisPerOutputToken(0)
        .millisPerOutputTokenPerContextToken(0)
        .sharedTokens(0)
        .maxTokens(ANY_SIZE)
        .bytesPerToken(PromptSize.BYTES_PER_TOKEN)
        .concurrency(0)
        .basis(Basis.DECLARED);
  }

  /** What every call takes, however short its prompt. */
  public abstract double overheadMillis();

  /** What each uncached prompt token adds. */
  public abstract double millisPerToken();

  /** The curvature that attention adds at long prompts. */
  public abstract double millisPerTokenSquared();

  /** What each prompt token adds that the server reports as cached. */
  public abstract double millisPerCachedToken();

  /** The pace: what each output token after the first takes. */
  public abstract double millisPerOutputToken();

  /** How much the pace slows with each token of context. That is work, and not load. */
  public abstract double millisPerOutputTokenPerContextToken();

  /**
   * A prefix, such as a system prompt, that the server caches without saying so. In every prompt
   * that is at least as long, these tokens cost nothing.
   */
  public abstract long sharedTokens();

  /** The most uncached prompt tokens for which this floor holds. */
  public abstract long maxTokens();

  /** Converts a request's size to tokens, for a call that has no token count. */
  public abstract double bytesPerToken();

  /**
   * How many of the client's other calls ran beside those that this was learned from. Any load that
   * they caused is part of the floor.
   */
  public abstract double concurrency();

  /** Why this floor is taken to hold no load, if it is. */
  public abstract Basis basis();

  /** When calls last came near this floor. Eight days later, slower calls replace it. */
  public abstract Optional<Instant> confirmedAt();

  /** The model's version, as the server named it. Calls to another version replace the floor. */
  public abstract Optional<String> responseModel();

  /** Returns a builder with this floor's values. */
  public abstract Builder toBuilder();

  /** Returns this floor with a time per output token. */
  public Floor withPace(Duration timePerOutputToken) {
    Checks.positive("timePerOutputToken", timePerOutputToken);
    return toBuilder()
        .millisPerOutputToken(Durations.toMillis(timePerOutputToken))
        .millisPerOutputTokenPerContextToken(0)
        .build();
  }

  /** Returns the time per output token after a short prompt, if it is known. */
  public Optional<Duration> pace() {
    return known(decodeMillis(0, 1));
  }

  /** Returns the wait for a prompt with nothing cached, unless it exceeds {@link #maxTokens}. */
  public Optional<Duration> at(long tokens) {
    return at(tokens, 0);
  }

  /** Returns the wait for uncached tokens that follow cached ones, unless they are too many. */
  public Optional<Duration> at(long uncachedTokens, long cachedTokens) {
    if (uncachedTokens < 0 || cachedTokens < 0) {
      throw new IllegalArgumentException("a count of tokens must not be negative");
    }
    return uncachedTokens > maxTokens()
        ? Optional.empty()
        : known(prefillMillis(uncachedTokens, cachedTokens));
  }

  /** Returns the wait for the first token, overhead included, whatever {@link #maxTokens} is. */
  public double prefillMillis(long uncachedTokens, long cachedTokens) {
    long shared = uncachedTokens >= sharedTokens() ? sharedTokens() : 0;
    double fresh = (double) (uncachedTokens - shared);
    return overheadMillis()
        + millisPerToken() * fresh
        + millisPerTokenSquared() * fresh * (fresh + 2.0 * cachedTokens + 2.0 * shared)
        + millisPerCachedToken() * cachedTokens;
  }

  /** Returns the time to generate some tokens after a context of others. */
  public double decodeMillis(long contextTokens, long outputTokens) {
    double meanContext = contextTokens + outputTokens / 2.0;
    return outputTokens
        * (millisPerOutputToken() + millisPerOutputTokenPerContextToken() * meanContext);
  }

  private static Optional<Duration> known(double millis) {
    return millis == 0
        ? Optional.empty()
        : Optional.of(Durations.ofMillis(Math.min(millis, LONGEST_MILLIS)));
  }

  private static void checkTerm(String name, double value) {
    if (!(value >= 0 && Double.isFinite(value))) {
      throw new IllegalArgumentException(name + " must be zero or more, but is " + value);
    }
  }

  private static void checkPositive(String name, double value) {
    if (!(value > 0 && Double.isFinite(value))) {
      throw new IllegalArgumentException(name + " must be positive, but is " + value);
    }
  }

  /** Builds a {@link Floor}. */
  @AutoValue.Builder
  public abstract static class Builder {
    Builder() {}

    public abstract Builder overheadMillis(double millis);

    public abstract Builder millisPerToken(double millis);

    public abstract Builder millisPerTokenSquared(double millis);

    public abstract Builder millisPerCachedToken(double millis);

    public abstract Builder millisPerOutputToken(double millis);

    public abstract Builder millisPerOutputTokenPerContextToken(double millis);

    public abstract Builder sharedTokens(long tokens);

    public abstract Builder maxTokens(long tokens);

    public abstract Builder bytesPerToken(double bytes);

    public abstract Builder concurrency(double calls);

    public abstract Builder basis(Basis basis);

    public abstract Builder confirmedAt(@Nullable Instant time);

    public abstract Builder responseModel(@Nullable String name);

    abstract Floor autoBuild();

    /** Refuses a value that is negative or not finite, and a floor that is zero throughout. */
    public Floor build() {
      Floor floor = autoBuild();
      checkTerm("overheadMillis", floor.overheadMillis());
      checkTerm("millisPerToken", floor.millisPerToken());
      checkTerm("millisPerTokenSquared", floor.millisPerTokenSquared());
      checkTerm("millisPerCachedToken", floor.millisPerCachedToken());
      checkTerm("millisPerOutputToken", floor.millisPerOutputToken());
      checkTerm("millisPerOutputTokenPerContextToken", floor.millisPerOutputTokenPerContextToken());
      checkTerm("sharedTokens", (double) floor.sharedTokens());
      checkTerm("concurrency", floor.concurrency());
      Checks.positive("maxTokens", floor.maxTokens());
      checkPositive("bytesPerToken", floor.bytesPerToken());
      if (floor.prefillMillis(floor.sharedTokens() + 1, 1) + floor.decodeMillis(0, 1) == 0) {
        throw new IllegalArgumentException("a floor must not be zero at every size");
      }
      return floor;
    }
  }
}
