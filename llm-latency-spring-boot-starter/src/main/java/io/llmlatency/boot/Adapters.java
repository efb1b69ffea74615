package io.llmlatency.boot;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.spring.RestClientLatency;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes adapters once every bean exists. Were a client to depend on the {@link LlmLatency}, a
 * listener or an exporter that uses an HTTP client would be a circular reference.
 */
final class Adapters implements SmartInitializingSingleton {
  private final ObjectProvider<LlmLatency> latency;
  private final LlmLatencyProperties.@Nullable Guard guard;
  private volatile @Nullable Parts parts;

  /** What an adapter is made from. */
  record Parts(LlmLatency latency, @Nullable QueueGuard guard, @Nullable String fallbackModel) {}

  Adapters(ObjectProvider<LlmLatency> latency, LlmLatencyProperties.@Nullable Guard guard) {
    this.latency = latency;
    this.guard = guard;
  }

  @Override
  public void afterSingletonsInstantiated() {
    LlmLatency instance = latency.getObject();
    if (ClassUtils.isPresent("org.springframework.http.HttpRequest", getClass().getClassLoader())) {
      // Refuses a Spring that is too old now, and not at the first request.
      var unused = RestClientLatency.create(instance);
    }
    parts =
        guard == null
            ? new Parts(instance, null, null)
            : new Parts(instance, Settings.guard(guard, instance), guard.fallbackModel());
  }

  /** Supplies {@code unmeasured} during start-up, and from then on one adapter. */
  <T> Supplier<T> deferred(T unmeasured, Function<Parts, T> adapter) {
    SingletonSupplier<T> made = SingletonSupplier.of(() -> adapter.apply(requireNonNull(parts)));
    return () -> parts == null ? unmeasured : made.obtain();
  }
}
