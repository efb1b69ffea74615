package io.llmlatency.cli;

import io.llmlatency.cli.io.UserError;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Exports spans and metrics over OTLP, each only if an {@code OTEL_*} variable names its endpoint.
 */
final class Telemetry {
  private static final String SHARED_ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT";
  private static final List<String> SIGNALS = List.of("TRACES", "METRICS");

  private Telemetry() {}

  /** Starts the SDK if there is anywhere to export to. */
  static @Nullable OpenTelemetrySdk start(Map<String, String> environment) {
    Map<String, String> disabled = new HashMap<>(Map.of("otel.logs.exporter", "none"));
    // Without an endpoint, the SDK would send that signal to localhost.
    List<String> unnamed =
        SIGNALS.stream().filter(signal -> !hasEndpoint(environment, signal)).toList();
    unnamed.forEach(signal -> disabled.put(property("OTEL_" + signal + "_EXPORTER"), "none"));
    if (unnamed.equals(SIGNALS)) {
      return null;
    }
    try {
      return AutoConfiguredOpenTelemetrySdk.builder()
          .addPropertiesSupplier(() -> settings(environment))
          .addPropertiesCustomizer(unused -> disabled)
          .disableShutdownHook()
          .build()
          .getOpenTelemetrySdk();
    } catch (ConfigurationException e) {
      throw new UserError("the OTEL_* variables are wrong: " + e.getMessage());
    }
  }

  private static boolean hasEndpoint(Map<String, String> environment, String signal) {
    return Stream.of(SHARED_ENDPOINT, "OTEL_EXPORTER_OTLP_" + signal + "_ENDPOINT")
        .anyMatch(name -> !environment.getOrDefault(name, "").isBlank());
  }

  private static Map<String, String> settings(Map<String, String> environment) {
    Map<String, String> settings = new HashMap<>();
    // The specification's default, which this SDK keeps only for its agent.
    boolean grpcPort =
        environment.entrySet().stream()
            .anyMatch(
                variable ->
                    variable.getKey().matches("OTEL_.*_ENDPOINT")
                        && variable.getValue().matches(".*:4317/?"));
    settings.put("otel.exporter.otlp.protocol", grpcPort ? "grpc" : "http/protobuf");
    if (!environment.getOrDefault("OTEL_RESOURCE_ATTRIBUTES", "").contains("service.name=")) {
      settings.put("otel.service.name", "llm-latency");
    }
    environment.forEach(
        (name, value) -> {
          if (name.startsWith("OTEL_") && !value.isBlank()) {
            settings.put(property(name), value);
          }
        });
    return settings;
  }

  private static String property(String variable) {
    return variable.toLowerCase(Locale.ROOT).replace('_', '.');
  }
}
