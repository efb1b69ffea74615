package io.llmlatency.internal.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.text.Formats;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Builds a JSON object out of maps and lists, by the report's conventions: an absent value is left
 * out, a time is in milliseconds, and a constant is in lower case.
 */
final class JsonObject {
  private static final JsonFactory JSON = new JsonFactory();

  private final Map<String, Object> fields = new LinkedHashMap<>();

  JsonObject put(String key, Object value) {
    if (value instanceof Optional<?> optional) {
      optional.ifPresent(present -> put(key, present));
    } else {
      fields.put(key, plain(value));
    }
    return this;
  }

  Map<String, Object> toMap() {
    return fields;
  }

  static String write(Map<String, Object> object) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      write(object, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(Object value, JsonGenerator json) throws IOException {
    if (value instanceof Map<?, ?> object) {
      json.writeStartObject();
      for (Map.Entry<?, ?> field : object.entrySet()) {
        json.writeFieldName(field.getKey().toString());
        write(field.getValue(), json);
      }
      json.writeEndObject();
    } else if (value instanceof List<?> array) {
      json.writeStartArray();
      for (Object element : array) {
        write(element, json);
      }
      json.writeEndArray();
    } else {
      json.writeObject(value);
    }
  }

  private static Object plain(Object value) {
    if (value instanceof JsonObject object) {
      return object.fields;
    } else if (value instanceof Map<?, ?> map) {
      JsonObject object = new JsonObject();
      map.forEach((key, each) -> object.put(plain(key).toString(), each));
      return object.fields;
    } else if (value instanceof List<?> list) {
      return list.stream().map(JsonObject::plain).toList();
    } else if (value instanceof Duration time) {
      return Durations.toMillis(time);
    } else if (value instanceof Enum<?> constant) {
      return Formats.label(constant);
    }
    return value instanceof Number || value instanceof Boolean ? value : value.toString();
  }
}
