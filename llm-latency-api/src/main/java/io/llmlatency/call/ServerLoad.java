package io.llmlatency.call;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the whole server did during a call, by its own metrics. The call itself is included, and
 * counts are summed over the replicas.
 */
@AutoValue
public abstract class ServerLoad {
  ServerLoad() {}

  /** The mean number of calls that it was answering. */
  public abstract Optional<Double> running();

  /** The mean number of calls in its queue. */
  public abstract Optional<Double> waiting();

  /** The prompt tokens that it processed. */
  public abstract Optional<Long> promptTokens();

  /** The tokens that it generated. */
  public abstract Optional<Long> outputTokens();

  /** The number of replicas, or of engines in them. */
  public abstract long replicas();

  /** What its recent calls spent on each token of their prompts. */
  public abstract Optional<Double> millisPerPromptToken();

  /** What they spent on each token of their answers. */
  public abstract Optional<Double> millisPerOutputToken();

  /** How long they waited in its queue, on average. */
  public abstract Optional<Double> queueMillis();

  /** Returns a builder for one replica, with every figure absent. */
  public static Builder builder() {
    return new AutoValue_ServerLoad.Builder().replicas(1);
  }

  /** Builds a {@link ServerLoad}. Null stands for absent. */
  @AutoValue.Builder
  public abstract static class Builder {
    Builder() {}

    public abstract Builder running(@Nullable Double calls);

    public abstract Builder waiting(@Nullable Double calls);

    public abstract Builder promptTokens(@Nullable Long tokens);

    public abstract Builder outputTokens(@Nullable Long tokens);

    public abstract Builder replicas(long count);

    public abstract Builder millisPerPromptToken(@Nullable Double millis);

    public abstract Builder millisPerOutputToken(@Nullable Double millis);

    public abstract Builder queueMillis(@Nullable Double millis);

    public abstract ServerLoad build();
  }
}
