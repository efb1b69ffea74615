package io.llmlatency.boot;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.guard.HttpGuard;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes the {@link LlmLatency} ahead of the application's beans, so that calls which they make as
 * they start are measured. No client depends on it, since a listener or an exporter that uses an
 * HTTP client would then be a circular reference.
 */
final class Adapters implements BeanFactoryInitializer<ListableBeanFactory> {
  private static final String CHAT_MODEL = "org.springframework.ai.chat.model.ChatModel";

  private final ObjectProvider<LlmLatency> latency;
  private final LlmLatencyProperties.@Nullable Guard guard;
  private volatile @Nullable Parts parts;

  /** What an adapter is made from. */
  record Parts(LlmLatency latency, @Nullable HttpGuard guard) {}

  Adapters(ObjectProvider<LlmLatency> latency, LlmLatencyProperties.@Nullable Guard guard) {
    this.latency = latency;
    this.guard = guard;
  }

  @Override
  public void initialize(ListableBeanFactory beans) {
    LlmLatency instance = latency.getObject();
    parts =
        new Parts(
            instance,
            guard == null ? null : Settings.guard(guard, instance, chatModels(beans) > 1));
    WarmUp.run();
  }

  private static int chatModels(ListableBeanFactory beans) {
    return ClassUtils.isPresent(CHAT_MODEL, null)
        ? beans.getBeanNamesForType(ClassUtils.resolveClassName(CHAT_MODEL, null), true, false)
            .length
        : 0;
  }

  /** Supplies {@code unmeasured} until there is an {@link LlmLatency}, and then one adapter. */
  <T> Supplier<T> deferred(T unmeasured, Function<Parts, T> adapter) {
    SingletonSupplier<T> made = SingletonSupplier.of(() -> adapter.apply(requireNonNull(parts)));
    return () -> parts == null ? unmeasured : made.obtain();
  }
}
