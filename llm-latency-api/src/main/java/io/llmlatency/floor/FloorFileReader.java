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
  private static final String NO_OBJECT = "not a floor file: expected a JSON object";
  private static final String TEXT_AFTER_END = "expected nothing after the closing brace";
  private static final List<String> NAMES =
      FloorField.TEXTS.stream().map(FloorField.Text::name).toList();
  private static final Map<String, FloorField.Term> TERMS =
      new TreeMap<>(FloorField.TERMS.stream().collect(toMap(FloorField.Term::name, term -> term)));

  /** Jackson's messages are for programmers. A part of each, and what it means to a user. */
  private static final List<Map.Entry<String, String>> SYNTAX_ERRORS =
      List.of(
          Map.entry("end-of-input", "the file ends before its closing brace"),
          Map.entry("comment?", "comments are not allowed"),
          Map.entry("Non-standard token", "a number must be finite"),
          Map.entry("numeric value", "a number must be written like 12 or 0.5"),
          Map.entry("expecting comma", "expected a comma"),
          Map.entry("double-quote", "expected a name in double quotes"),
          Map.entry("UTF-8", "the file must be in UTF-8"));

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
        throw new IOException(place(file, json) + syntaxError(json, e), e);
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

  private static String syntaxError(JsonParser json, JsonProcessingException error) {
    if (json.getParsingContext().inRoot()) {
      return json.hasCurrentToken() ? TEXT_AFTER_END : NO_OBJECT;
    }
    return SYNTAX_ERRORS.stream()
        .filter(known -> error.getOriginalMessage().contains(known.getKey()))
        .findFirst()
        .map(known -> "not valid JSON: " + known.getValue())
        .orElse("not valid JSON near column " + json.currentLocation().getColumnNr());
  }

  private Map<FloorKey, Floor> readFile() throws IOException {
    require(json.nextToken() == JsonToken.START_OBJECT, NO_OBJECT);
    Set<String> seen = new HashSet<>();
    for (String field = nextField(seen); field != null; field = nextField(seen)) {
      switch (field) {
        case "v" -> checkVersion();
        case "floors" -> readFloors();
        default ->
            throw new IllegalArgumentException(
                "not a floor file: " + unknown(field, List.of("v", "floors")));
      }
    }
    require(seen.contains("v"), "\"v\" is missing");
    require(seen.contains("floors"), "\"floors\" is missing");
    require(json.nextToken() == null, TEXT_AFTER_END);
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
        throw new IllegalArgumentException(
            unknown(field, Stream.concat(NAMES.stream(), TERMS.keySet().stream()).toList()));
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
    require(known.contains(name), unknown(name, known));
    return Basis.valueOf(name.toUpperCase(Locale.ROOT));
  }

  private static @Nullable Instant instant(@Nullable String text) {
    try {
      return text == null ? null : Instant.parse(text);
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "\"confirmed_at\" must be a time with its zone, written like 2026-12-31T06:40:23Z", e);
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
    require(
        !json.hasToken(JsonToken.VALUE_STRING),
        "\"" + field + "\" must be a number, without quotes");
    double value = json.currentToken().isNumeric() ? json.getDoubleValue() : -1;
    require(
        value >= 0 && Double.isFinite(value), "\"" + field + "\" must be a number, not negative");
    return value;
  }

  private static String unknown(String field, List<String> known) {
    return "\"" + Names.capped(field) + "\" is not one of " + known;
  }

  private static void require(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalArgumentException(complaint);
    }
  }
}
