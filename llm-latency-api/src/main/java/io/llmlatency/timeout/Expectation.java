package io.llmlatency.timeout;

import com.google.auto.value.AutoValue;
import io.llmlatency.internal.Checks;
import io.llmlatency.objective.Objective;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a healthy call may take, stated in advance, so that timeouts can be checked with no traffic.
 *
 * <pre>{@code
 * Expectation.builder().scenario("chat").firstToken(Duration.ofSeconds(12)).build();
 * }</pre>
 */
@AutoValue
public abstract class Expectation {
  Expectation() {}

  abstract Optional<String> scenario();

  abstract Optional<Duration> firstToken();

  abstract Optional<Duration> duration();

  abstract Optional<Duration> longestSilence();

  abstract Optional<Long> maxTokens();

  abstract Optional<Duration> timePerOutputToken();

  abstract boolean streamed();

  /** Returns a builder for streamed calls of any scenario. */
  public static Builder builder() {
    return new AutoValue_Expectation.Builder().streamed(true);
  }

  /** Builds an {@link Expectation}, which needs at least one time. */
  @AutoValue.Builder
  public abstract static class Builder {
    Builder() {}

    /** The scenario that this describes, or none for all of them. */
    public abstract Builder scenario(@Nullable String name);

    /** The wait for the first token. */
    public abstract Builder firstToken(Duration time);

    /** The whole call. */
    public abstract Builder duration(Duration time);

    /**
     * The longest wait for any byte. Unless stated, as for a server that pings, it is the wait for
     * the first token or, for an answer that is not streamed, the duration.
     */
    public abstract Builder longestSilence(Duration time);

    /** The cap on output tokens. */
    public abstract Builder maxTokens(long tokens);

    /** The time for each token, from which the time to reach {@link #maxTokens} is worked out. */
    public abstract Builder timePerOutputToken(Duration time);

    /** Whether the answer is streamed. */
    public abstract Builder streamed(boolean streamed);

    abstract Expectation autoBuild();

    public Expectation build() {
      Expectation built = autoBuild();
      built.check();
      return built;
    }
  }

  /** Returns what an objective allows a call, if it bounds a wait that some timeout measures. */
  static Optional<Expectation> of(Objective objective) {
    Builder allowed = builder().scenario(objective.scenario().orElse(null));
    return objective
        .figure()
        .map(
            figure ->
                switch (figure) {
                  case TTFT -> allowed.firstToken(objective.limit()).build();
                  case DURATION -> allowed.duration(objective.limit()).build();
                  default -> null;
                });
  }

  /**
   * Returns the largest of each expected value for a scenario. Its own values replace the general
   * ones.
   */
  static Optional<Expectation> combined(List<Expectation> all, String scenario) {
    List<Expectation> own =
        all.stream().filter(each -> each.scenario().equals(Optional.of(scenario))).toList();
    List<Expectation> general = all.stream().filter(each -> each.scenario().isEmpty()).toList();
    if (own.isEmpty() && general.isEmpty()) {
      return Optional.empty();
    }
    Builder most = builder().scenario(scenario);
    largest(own, general, Expectation::firstToken).ifPresent(most::firstToken);
    largest(own, general, Expectation::duration).ifPresent(most::duration);
    largest(own, general, Expectation::longestSilence).ifPresent(most::longestSilence);
    largest(own, general, Expectation::maxTokens).ifPresent(most::maxTokens);
    largest(own, general, Expectation::timePerOutputToken).ifPresent(most::timePerOutputToken);
    most.streamed((own.isEmpty() ? general : own).stream().allMatch(Expectation::streamed));
    return Optional.of(most.build());
  }

  private static <T extends Comparable<T>> Optional<T> largest(
      List<Expectation> own, List<Expectation> general, Function<Expectation, Optional<T>> value) {
    return Stream.of(own, general)
        .map(some -> some.stream().flatMap(value.andThen(Optional::stream)).max(T::compareTo))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private void check() {
    scenario().ifPresent(name -> Checks.notBlank("scenario", name));
    firstToken().ifPresent(time -> Checks.positiveUpToAYear("firstToken", time));
    duration().ifPresent(time -> Checks.positiveUpToAYear("duration", time));
    longestSilence().ifPresent(time -> Checks.positiveUpToAYear("longestSilence", time));
    timePerOutputToken().ifPresent(time -> Checks.positiveUpToAYear("timePerOutputToken", time));
    maxTokens().ifPresent(tokens -> Checks.positive("maxTokens", tokens));
    if (maxTokens().isPresent() != timePerOutputToken().isPresent()) {
      throw new IllegalArgumentException("maxTokens and timePerOutputToken must be set together");
    }
    if (firstToken().or(this::duration).or(this::longestSilence).isEmpty()
        && maxTokens().isEmpty()) {
      throw new IllegalArgumentException(
          "an expectation needs firstToken, duration, longestSilence or maxTokens");
    }
  }
}
