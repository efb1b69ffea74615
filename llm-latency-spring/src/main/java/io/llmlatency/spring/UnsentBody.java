package io.llmlatency.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.http.HttpExchange;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Optional;

/**
 * Finds the content of a body that the client never asked for, so that a call which could not
 * connect can name its model.
 *
 * <p>Writing the body would run the application's serializers, and use up an {@code Iterator} that
 * its retry needs. So this only looks whether Spring's wrapper holds ready text or bytes. Spring
 * has no method for that. If its fields change, the model is absent and {@code UnsentValueTest}
 * fails.
 */
final class UnsentBody {
  private static final List<String> SPRINGS_WRAPPERS =
      List.of("org.springframework.http.", "org.springframework.web.reactive.function.");

  private UnsentBody() {}

  /** Takes a blocking request's {@code Body} or a {@code BodyInserter}, and calls nothing on it. */
  static Optional<byte[]> contentOf(Object body) {
    if (body instanceof HeldBody held) {
      return Optional.of(held.bytes);
    } else if (SPRINGS_WRAPPERS.stream().noneMatch(body.getClass().getName()::startsWith)) {
      return Optional.empty();
    }
    try {
      for (Field field : body.getClass().getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
          Object value = field.get(body);
          if (value instanceof String text) {
            return Optional.of(text.getBytes(UTF_8));
          } else if (value instanceof byte[] bytes) {
            return Optional.of(bytes);
          }
        }
      }
    } catch (IllegalAccessException | RuntimeException | LinkageError hidden) {
      // As in a native image.
    }
    return Optional.empty();
  }

  /** Shows the content to an exchange that has started without it. */
  static void show(Object body, HttpExchange exchange) {
    contentOf(body)
        .ifPresent(
            content -> {
              exchange.requestBodySink().ifPresent(sink -> sink.write(content));
              exchange.requestBodyUnsent();
            });
  }
}
