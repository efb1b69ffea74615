package io.llmlatency.floor;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.llmlatency.text.Formats;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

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
    writeName("endpoint", key.endpoint(), json);
    writeName("model", key.model(), json);
    writeName("scenario", key.scenario(), json);
    writeName("service_tier", key.serviceTier(), json);
    writeName("upstream", key.upstream(), json);
    writeName("response_model", floor.responseModel().orElse(null), json);
    writeName("basis", Formats.label(floor.basis()), json);
    writeName("confirmed_at", floor.confirmedAt().map(Instant::toString).orElse(null), json);
    json.writeNumberField("overhead_ms", floor.overheadMillis());
    json.writeNumberField("ms_per_token", floor.millisPerToken());
    json.writeNumberField("ms_per_token_squared", floor.millisPerTokenSquared());
    json.writeNumberField("ms_per_cached_token", floor.millisPerCachedToken());
    json.writeNumberField("ms_per_output_token", floor.millisPerOutputToken());
    json.writeNumberField(
        "ms_per_output_token_per_context_token", floor.millisPerOutputTokenPerContextToken());
    json.writeNumberField("concurrency", floor.concurrency());
    json.writeNumberField("shared_tokens", floor.sharedTokens());
    json.writeNumberField("max_tokens", floor.maxTokens());
    json.writeNumberField("bytes_per_token", floor.bytesPerToken());
    json.writeEndObject();
  }

  private static void writeName(String field, @Nullable String name, JsonGenerator json)
      throws IOException {
    if (name != null) {
      json.writeStringField(field, name);
    }
  }
}
