package io.llmlatency.cli.render;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.llmlatency.cli.report.Report;
import io.llmlatency.report.Figures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;

/**
 * A report for programs: the snapshot's JSON, and the report's own values beside it. Absent values
 * are left out.
 */
public final class JsonReport {

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .addModule(
              new SimpleModule()
                  .addSerializer(Instant.class, ToStringSerializer.instance)
                  .addSerializer(Figures.class, new FiguresSerializer()))
          .build();

  private JsonReport() {}

  /** Returns the file's bytes. */
  public static byte[] of(Report report) {
    try {
      return JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(tree(report));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static ObjectNode tree(Report report) {
    ObjectNode tree = JSON.valueToTree(report.snapshot().toMap());
    tree.setAll(JSON.<ObjectNode>valueToTree(report));
    return tree;
  }

  private static final class FiguresSerializer extends JsonSerializer<Figures> {
    @Override
    public void serialize(Figures figures, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      provider.defaultSerializeValue(figures.toMap(), json);
    }
  }
}
