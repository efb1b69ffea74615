package io.llmlatency.boot;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries a {@link Scenario}'s name down to the HTTP client, which needs no Spring AI. */
final class CurrentScenario {
  /** Where a stream has the name, in Reactor's context. */
  static final String REACTOR_KEY = CurrentScenario.class.getName();

  private static final ThreadLocal<@Nullable String> NAME = new ThreadLocal<>();

  private CurrentScenario() {}

  static Optional<String> onThread() {
    return Optional.ofNullable(NAME.get());
  }

  static <T> T during(String name, Supplier<T> call) {
    String outer = NAME.get();
    NAME.set(name);
    try {
      return call.get();
    } finally {
      NAME.set(outer);
    }
  }
}
