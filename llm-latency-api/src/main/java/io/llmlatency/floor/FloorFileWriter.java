package io.llmlatency.floor;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.UUID;

/** Writes the floor file, in a fixed order so that two of them compare well. */
final class FloorFileWriter {
  static final int VERSION = 3;

  private static final Comparator<FloorKey> ORDER = Comparator.comparing(FloorKey::toString);

  private FloorFileWriter() {}

  static void write(Map<FloorKey, Floor> floors, Path file) throws IOException {
    Path target = Files.exists(file) ? file.toRealPath() : file;
    Path draft = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
    try {
      try (OutputStream out = Files.newOutputStream(draft);
          JsonGenerator json = new JsonFactory().createGenerator(out).useDefaultPrettyPrinter()) {
        writeAll(floors, json);
      }
      Files.move(draft, target, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void writeAll(Map<FloorKey, Floor> floors, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeNumberField("v", VERSION);
    json.writeArrayFieldStart("floors");
    for (var entry : floors.entrySet().stream().sorted(Map.Entry.comparingByKey(ORDER)).toList()) {
      writeOne(entry.getKey(), entry.getValue(), json);
    }
    json.writeEndArray();
    json.writeEndObject();
    json.writeRaw('\n');
  }

  private static void writeOne(FloorKey key, Floor floor, JsonGenerator json) throws IOException {
    json.writeStartObject();
    for (FloorField.Text field : FloorField.TEXTS) {
      String text = field.get().apply(key, floor);
      if (text != null) {
        json.writeStringField(field.name(), text);
      }
    }
    for (FloorField.Term field : FloorField.TERMS) {
      double value = field.get().applyAsDouble(floor);
      if (field.isCount()) {
        json.writeNumberField(field.name(), (long) value);
      } else {
        json.writeNumberField(field.name(), value);
      }
    }
    json.writeEndObject();
  }
}
