package io.llmlatency.cli.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.llmlatency.internal.report.Figures;
import io.llmlatency.internal.report.SnapshotJson;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A report for programs: the snapshot's JSON, and the report's own values beside it. Absent values
 * are left out.
 */
public final class JsonReport {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .defaultPropertyInclusion(JsonInclude.Value.construct(Include.NON_NULL, Include.NON_NULL))
          .withConfigOverride(
              Counts.class,
              counts ->
                  counts.setIncludeAsProperty(
                      JsonInclude.Value.construct(Include.NON_EMPTY, Include.NON_NULL)))
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .addModule(new SimpleModule().addSerializer(Instant.class, ToStringSerializer.instance))
          .addMixIn(Figures.class, AsItsMap.class)
          .build();

  private JsonReport() {}

  public static String of(Report report) {
    return tree(report).toPrettyString();
  }

  static ObjectNode tree(Report report) {
    List<String> summary = Answer.of(report).sentences();
    ObjectNode tree = JSON.valueToTree(SnapshotJson.of(report.snapshot(), Optional.of(summary)));
    tree.setAll(JSON.<ObjectNode>valueToTree(report));
    return tree;
  }

  interface AsItsMap {
    @JsonValue
    Map<String, Object> toMap();
  }
}
