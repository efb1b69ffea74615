package io.llmlatency.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.llmlatency.http.HttpExchange;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.util.ReflectionUtils;

/**
 * Looks into a body that the client never asked for, so that a call which could not connect can
 * name its model.
 *
 * <p>Writing the body would run the application's serializers, and use up an {@code Iterator} that
 * its retry needs. So this only reads the value in Spring's wrapper. Spring has no method for that.
 * If its fields change, the model is absent and {@code UnsentValueTest} fails.
 */
final class UnsentBody {
  private static final List<String> SPRINGS_WRAPPERS =
      List.of("org.springframework.http.", "org.springframework.web.reactive.function.");

  private UnsentBody() {}

  /** Takes a blocking request's {@code Body} or a {@code BodyInserter}. */
  static Optional<byte[]> contentOf(Object body) {
    return body instanceof HeldBody held ? Optional.of(held.bytes) : find(body, UnsentBody::ready);
  }

  /** Shows the content, or else its outline, to an exchange that has started without it. */
  static void show(Object body, HttpExchange exchange) {
    contentOf(body)
        .or(() -> find(body, UnsentBody::outline))
        .ifPresent(
            content -> {
              exchange.requestBodySink().ifPresent(sink -> sink.write(content));
              exchange.requestBodyUnsent();
            });
  }

  private static Optional<byte[]> find(Object body, Function<Object, Optional<byte[]>> reader) {
    if (SPRINGS_WRAPPERS.stream().noneMatch(body.getClass().getName()::startsWith)) {
      return Optional.empty();
    }
    try {
      return Stream.of(body.getClass().getDeclaredFields())
          .flatMap(field -> read(field, body).flatMap(reader).stream())
          .findFirst();
    } catch (RuntimeException | LinkageError hidden) {
      return Optional.empty(); // As in a native image.
    }
  }

  private static Optional<byte[]> ready(Object value) {
    return value instanceof String text
        ? Optional.of(text.getBytes(UTF_8))
        : Optional.of(value).filter(byte[].class::isInstance).map(byte[].class::cast);
  }

  /** Returns JSON with a map's or an object's model, and with what shows that it asks for text. */
  private static Optional<byte[]> outline(Object value) {
    if (!(member(value, "model").orElse(null) instanceof String model)) {
      return Optional.empty();
    }
    boolean asks = member(value, "messages").or(() -> member(value, "prompt")).isPresent();
    String json =
        "{\"model\":\"%s\",\"stream\":%b%s}"
            .formatted(
                new String(JsonStringEncoder.getInstance().quoteAsString(model)),
                member(value, "stream").filter(Boolean.TRUE::equals).isPresent(),
                asks ? ",\"messages\":[]" : "");
    return Optional.of(json.getBytes(UTF_8));
  }

  private static Optional<Object> member(Object value, String name) {
    return value instanceof Map<?, ?> map
        ? Optional.ofNullable(map.get(name))
        : Optional.ofNullable(ReflectionUtils.findField(value.getClass(), name))
            .flatMap(field -> read(field, value));
  }

  private static Optional<Object> read(Field field, Object owner) {
    return !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()
        ? Optional.ofNullable(ReflectionUtils.getField(field, owner))
        : Optional.empty();
  }
}
