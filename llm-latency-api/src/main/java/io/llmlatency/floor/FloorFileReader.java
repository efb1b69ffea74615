package io.llmlatency.floor;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.text.Formats;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the floor file. An unknown field is refused, since a misspelt term would count as zero. */
final class FloorFileReader {
  private static final int MAX_BYTES = 4 << 20;
  private static final List<String> NAMES =
      FloorField.TEXTS.stream().map(FloorField.Text::name).toList();
  private static final Map<String, FloorField.Term> TERMS =
      new TreeMap<>(FloorField.TERMS.stream().collect(toMap(FloorField.Term::name, term -> term)));

  private final JsonParser json;
  private final Map<FloorKey, Floor> floors = new HashMap<>();

  private FloorFileReader(JsonParser json) {
    this.json = json;
  }

  static Map<FloorKey, Floor> read(InputStream in, String file) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw new IOException(file + ": a floor file holds at most 4 MiB");
    }
    try (JsonParser json = new JsonFactory().createParser(bytes)) {
      try {
        return new FloorFileReader(json).readFile();
      } catch (JsonProcessingException e) {
        throw new IOException(place(file, json) + "not valid JSON: " + e.getOriginalMessage(), e);
      } catch (IllegalArgumentException e) {
        throw new IOException(place(file, json) + e.getMessage(), e);
      }
    } catch (CharConversionException e) {
      throw new IOException(file + ": not valid JSON in UTF-8", e);
    }
  }

  private static String place(String file, JsonParser json) {
    return file + ":" + json.currentLocation().getLineNr() + ": ";
  }

  private Map<FloorKey, Floor> readFile() throws IOException {
    require(json.nextToken() == JsonToken.START_OBJECT, "expected a JSON object");
    Set<String> seen = new HashSet<>();
    for (String field = nextField(seen); field != null; field = nextField(seen)) {
      switch (field) {
        case "v" -> checkVersion();
        case "floors" -> readFloors();
        default -> throw unknown(field, List.of("v", "floors"));
      }
    }
    require(seen.contains("v"), "\"v\" is missing");
    require(seen.contains("floors"), "\"floors\" is missing");
    require(json.nextToken() == null, "expected nothing after the closing brace");
    return floors;
  }

  private void checkVersion() throws IOException {
    // Each version has only added fields.
    double version = number("v");
    require(
        version == 1 || version == 2 || version == FloorFileWriter.VERSION,
        "format version "
            + json.getText()
            + " is unknown; this release reads 1 to "
            + FloorFileWriter.VERSION);
  }

  private void readFloors() throws IOException {
    require(json.isExpectedStartArrayToken(), "\"floors\" must be a list");
    while (json.nextToken() != JsonToken.END_ARRAY) {
      require(json.isExpectedStartObjectToken(), "each floor must be an object");
      readFloor();
    }
  }

  private void readFloor() throws IOException {
    Map<String, String> names = new HashMap<>();
    Floor.Builder floor = Floor.builder();
    Set<String> seen = new HashSet<>();
    for (String field = nextField(seen); field != null; field = nextField(seen)) {
      if (NAMES.contains(field)) {
        require(json.hasToken(JsonToken.VALUE_STRING), "\"" + field + "\" must be text");
        names.put(field, json.getText());
      } else if (TERMS.containsKey(field)) {
        TERMS.get(field).set().accept(floor, term(TERMS.get(field)));
      } else {
        throw unknown(field, Stream.concat(NAMES.stream(), TERMS.keySet().stream()).toList());
      }
    }
    // Versions 1 and 2 name no basis. What the library saved in them always has these two fields.
    boolean saved = seen.contains("max_tokens") && seen.contains("bytes_per_token");
    floor
        .basis(
            basis(names.getOrDefault(FloorField.BASIS.name(), saved ? "fastest_seen" : "declared")))
        .responseModel(names.get(FloorField.VERSION.name()))
        .confirmedAt(instant(names.get(FloorField.CONFIRMED.name())));
    FloorKey key =
        new FloorKey(
            names.get(FloorField.ENDPOINT.name()),
            names.get(FloorField.MODEL.name()),
            names.get(FloorField.SCENARIO.name()),
            names.get(FloorField.TIER.name()),
            names.get(FloorField.UPSTREAM.name()));
    require(floors.put(key, floor.build()) == null, "a second floor for this endpoint and model");
  }

  private static Basis basis(String name) {
    List<String> known = Stream.of(Basis.values()).map(Formats::label).toList();
    if (!known.contains(name)) {
      throw unknown(name, known);
    }
    return Basis.valueOf(name.toUpperCase(Locale.ROOT));
  }

  private static @Nullable Instant instant(@Nullable String text) {
    try {
      return text == null ? null : Instant.parse(text);
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "\"confirmed_at\" must be a time with its zone, such as 2026-12-31T06:40:23Z", e);
    }
  }

  private double term(FloorField.Term term) throws IOException {
    String field = term.name();
    double value = number(field);
    if (term.isCount()) {
      require(value == Math.rint(value), "\"" + field + "\" must be a whole number");
    }
    if (field.equals("max_tokens") || field.equals("bytes_per_token")) {
      require(value > 0, "\"" + field + "\" must be positive");
    }
    return value;
  }

  /** Moves to the value of the object's next field that is not null, and returns its name. */
  private @Nullable String nextField(Set<String> seen) throws IOException {
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      if (json.nextToken() != JsonToken.VALUE_NULL) {
        require(seen.add(field), "\"" + field + "\" is given twice");
        return field;
      }
    }
    return null;
  }

  private double number(String field) throws IOException {
    double value = json.currentToken().isNumeric() ? json.getDoubleValue() : -1;
    require(
        value >= 0 && Double.isFinite(value), "\"" + field + "\" must be a number, not negative");
    return value;
  }

  private static IllegalArgumentException unknown(String field, List<String> known) {
    return new IllegalArgumentException("\"" + Names.capped(field) + "\" is not one of " + known);
  }

  private static void require(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalArgumentException(complaint);
    }
  }
}
