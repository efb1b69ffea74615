package io.llmlatency.boot;

import java.lang.reflect.Field;
import java.util.Optional;
import org.springframework.util.ReflectionUtils;

/** Reaches the fields for which Spring offers no hook. A version without one only warns. */
final class PrivateFields {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");

  private PrivateFields() {}

  /** Returns an accessible field, or else logs what is lost without it. */
  static Optional<Field> find(Class<?> owner, String name, Class<?> type, String loss) {
    Field field = ReflectionUtils.findField(owner, name, type);
    if (field != null && field.trySetAccessible()) {
      return Optional.of(field);
    }
    LOG.log(
        System.Logger.Level.WARNING,
        "This version of {0} is not supported: {1}.",
        owner.getName(),
        loss);
    return Optional.empty();
  }
}
