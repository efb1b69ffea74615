package io.llmlatency.log;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonToken;
import io.llmlatency.call.Gap;
import io.llmlatency.internal.text.Formats;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** How one kind of value is read from the log, and written to it. */
record Codec<V>(Reader<V> reader, Writer<V> writer) {
  static final Codec<String> TEXT = new Codec<>(ValueReader::text, JsonGenerator::writeString);
  static final Codec<Boolean> BOOLEAN = new Codec<>(ValueReader::bool, JsonGenerator::writeBoolean);
  static final Codec<Long> COUNT = new Codec<>(ValueReader::count, JsonGenerator::writeNumber);
  static final Codec<Double> MEAN = new Codec<>(ValueReader::mean, JsonGenerator::writeNumber);
  static final Codec<Long> ROUNDED = new Codec<>(in -> Math.round(in.mean()), COUNT.writer);
  static final Codec<Integer> SMALL_COUNT =
      new Codec<>(in -> (int) Math.min(in.count(), Integer.MAX_VALUE), JsonGenerator::writeNumber);
  static final Codec<Instant> TIME =
      new Codec<>(ValueReader::instant, (json, time) -> json.writeString(time.toString()));
  static final Codec<Duration> MILLIS =
      new Codec<>(
          ValueReader::millis,
          (json, time) -> json.writeNumber(BigDecimal.valueOf(time.toNanos() / 1_000, 3)));
  static final Codec<List<Gap>> GAPS = new Codec<>(Codec::readGaps, Codec::writeGaps);

  interface Reader<V> {
    V read(ValueReader values) throws IOException;
  }

  interface Writer<V> {
    void write(JsonGenerator json, V value) throws IOException;
  }

  /** A constant by its name, which must be known. */
  static <E extends Enum<E>> Codec<E> oneOf(Class<E> type) {
    Map<String, E> known = byName(type);
    return new Codec<>(
        in -> {
          E constant = known.get(in.text());
          if (constant == null) {
            throw in.invalid("one of " + new TreeSet<>(known.keySet()));
          }
          return constant;
        },
        (json, constant) -> json.writeString(Formats.label(constant)));
  }

  /** A list of constants, without those that only a later release knows. */
  static <E extends Enum<E>> Codec<Set<E>> anyOf(Class<E> type) {
    Map<String, E> known = byName(type);
    return new Codec<>(
        in -> {
          in.require(in.json.isExpectedStartArrayToken(), "a list");
          Set<E> constants = EnumSet.noneOf(type);
          while (in.json.nextToken() != JsonToken.END_ARRAY) {
            Optional.ofNullable(known.get(in.text())).ifPresent(constants::add);
          }
          return constants;
        },
        (json, constants) -> {
          json.writeStartArray();
          for (E constant : constants) {
            json.writeString(Formats.label(constant));
          }
          json.writeEndArray();
        });
  }

  /** An object with a time for some constants. */
  static <E extends Enum<E>> Codec<Map<E, Duration>> millisOf(Class<E> type) {
    Fields<Map<E, Duration>, Map<E, Duration>> fields = new Fields<>();
    for (E key : type.getEnumConstants()) {
      fields.add(
          Formats.label(key),
          MILLIS,
          times -> Optional.ofNullable(times.get(key)),
          (times, time) -> times.put(key, time));
    }
    return fields.asObject(() -> new EnumMap<>(type), times -> times);
  }

  static <E extends Enum<E>> Map<String, E> byName(Class<E> type) {
    return Arrays.stream(type.getEnumConstants())
        .collect(Collectors.toUnmodifiableMap(Formats::label, constant -> constant));
  }

  private static List<Gap> readGaps(ValueReader in) throws IOException {
    String expected = "a list of [milliseconds, count] pairs";
    in.require(in.json.isExpectedStartArrayToken(), expected);
    List<Gap> gaps = new ArrayList<>();
    while (in.json.nextToken() == JsonToken.START_ARRAY) {
      in.json.nextToken();
      Duration length = in.millis();
      in.json.nextToken();
      gaps.add(new Gap(length, in.count()));
      in.require(in.json.nextToken() == JsonToken.END_ARRAY, expected);
    }
    in.require(in.json.currentToken() == JsonToken.END_ARRAY, expected);
    return gaps;
  }

  private static void writeGaps(JsonGenerator json, List<Gap> gaps) throws IOException {
    json.writeStartArray();
    for (Gap gap : gaps) {
      json.writeStartArray();
      MILLIS.writer.write(json, gap.length());
      json.writeNumber(gap.count());
      json.writeEndArray();
    }
    json.writeEndArray();
  }
}
