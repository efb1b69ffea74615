package io.llmlatency.log;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The fields of a JSON object, which are written from a {@code T} and read into a {@code B}. */
final class Fields<T, B> {
  private final Map<String, Field<T, B, ?>> byName = new LinkedHashMap<>();

  private record Field<T, B, V>(
      Codec<V> codec, Function<T, Optional<V>> get, BiConsumer<B, V> set, boolean isRead) {
    void write(String name, T from, JsonGenerator json) throws IOException {
      Optional<V> value = get.apply(from);
      if (value.isPresent()) {
        json.writeFieldName(name);
        codec.writer().write(json, value.get());
      }
    }

    void read(ValueReader values, B into) throws IOException {
      set.accept(into, codec.reader().read(values));
    }

    <U, C> Field<U, C, V> within(Function<U, T> part, Function<C, B> builder) {
      return new Field<>(
          codec, part.andThen(get), (into, it) -> set.accept(builder.apply(into), it), isRead);
    }
  }

  /** Adds a field that is left out when it is absent. */
  <V> Fields<T, B> add(
      String name, Codec<V> codec, Function<T, Optional<V>> get, BiConsumer<B, V> set) {
    byName.put(name, new Field<>(codec, get, set, /* isRead= */ true));
    return this;
  }

  <V> Fields<T, B> always(String name, Codec<V> codec, Function<T, V> get, BiConsumer<B, V> set) {
    return add(name, codec, get.andThen(Optional::of), set);
  }

  /** Adds a field that is left out when it has its usual value. */
  <V> Fields<T, B> unless(
      V usual, String name, Codec<V> codec, Function<T, V> get, BiConsumer<B, V> set) {
    return add(
        name, codec, from -> Optional.of(get.apply(from)).filter(it -> !it.equals(usual)), set);
  }

  /** Adds a field that follows from the others, and so is not read. */
  <V> Fields<T, B> derived(String name, Codec<V> codec, Function<T, Optional<V>> get) {
    byName.put(name, new Field<T, B, V>(codec, get, (into, value) -> {}, /* isRead= */ false));
    return this;
  }

  /** Adds the fields of a part, as if they were this object's own. */
  <P, C> Fields<T, B> include(Fields<P, C> fields, Function<T, P> part, Function<B, C> builder) {
    fields.byName.forEach((name, field) -> byName.put(name, field.within(part, builder)));
    return this;
  }

  /** Returns how such an object is written, and read with any unknown field skipped. */
  Codec<T> asObject(Supplier<B> start, Function<B, T> finish) {
    return new Codec<>(
        values -> {
          B into = start.get();
          read(values, into);
          return finish.apply(into);
        },
        this::write);
  }

  void write(JsonGenerator json, T from) throws IOException {
    json.writeStartObject();
    for (Map.Entry<String, Field<T, B, ?>> field : byName.entrySet()) {
      field.getValue().write(field.getKey(), from, json);
    }
    json.writeEndObject();
  }

  void read(ValueReader values, B into) throws IOException {
    values.require(values.json.isExpectedStartObjectToken(), "an object");
    while (values.nextField()) {
      Field<T, B, ?> field = byName.get(values.field());
      if (field == null || !field.isRead()) {
        values.json.skipChildren();
      } else {
        field.read(values, into);
      }
    }
  }
}
