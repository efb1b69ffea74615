package io.llmlatency.boot;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import io.llmlatency.floor.ServerMetrics;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.log.CallLog;
import io.llmlatency.objective.Objectives;
import io.llmlatency.timeout.Hop;
import io.llmlatency.timeout.TimeoutCheck;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.io.ResourceLoader;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** Applies the properties to the library's builders, and names any property that they refuse. */
final class Settings {
  private Settings() {}

  private interface Setter<T> {
    void set(T value) throws IOException;
  }

  /** Sets up a builder. A listener among {@code own} wins over the properties of its kind. */
  static void apply(
      LlmLatencyProperties properties,
      List<CallListener> own,
      ResourceLoader resources,
      LlmLatency.Builder builder) {
    if (own.stream().noneMatch(Objectives.class::isInstance)) {
      properties.objectives().forEach(text -> set("objectives", text, builder::objectives));
    }
    if (own.stream().noneMatch(TimeoutCheck.class::isInstance)) {
      TimeoutCheck.Builder check = TimeoutCheck.builder();
      properties
          .timeouts()
          .forEach(text -> set("timeouts", text, hop -> check.hop(Hop.parse(hop))));
      builder.listener(check.build());
    }
    properties.exclude().forEach(text -> set("exclude", text, builder::exclude));
    applyScenarios(properties.scenariosByPromptTokens(), builder);
    applyServerMetrics(properties.serverMetrics(), builder);
    if (StringUtils.hasText(properties.floors())) {
      set("floors", properties.floors(), name -> applyFloors(name.strip(), resources, builder));
    }
    properties
        .declaredFloors()
        .forEach(
            (name, floor) -> set("declared-floors." + name, floor, it -> declare(it, builder)));
    if (own.stream().noneMatch(CallLog.class::isInstance)) {
      setFile("call-log", properties.callLog(), file -> builder.listener(CallLog.open(file)));
    }
  }

  /**
   * @param severalServers whether that is known before any call shows it to the guard
   */
  static HttpGuard guard(
      LlmLatencyProperties.Guard properties, LlmLatency latency, boolean severalServers) {
    if (properties.maxWaiting() == null && properties.maxQueueTime() == null) {
      throw refused("guard.max-waiting", null, "a guard needs max-waiting, max-queue-time or both");
    }
    QueueGuard.Builder guard = QueueGuard.builder(latency);
    set("guard.max-waiting", properties.maxWaiting(), guard::maxWaiting);
    set("guard.max-queue-time", properties.maxQueueTime(), guard::maxQueueTime);
    set("guard.hold", properties.hold(), guard::hold);
    HttpGuard.Builder http = HttpGuard.builder(guard.build());
    properties
        .fallbackModels()
        .forEach(
            (model, fallback) ->
                set(
                    "guard.fallback-models." + model,
                    fallback,
                    to -> http.fallbackModel(model, to)));
    set("guard.fallback-model", properties.fallbackModel(), http::fallbackModel);
    return (severalServers ? http.severalServers() : http).build();
  }

  private static void applyScenarios(Map<String, Long> fromTokens, LlmLatency.Builder builder) {
    fromTokens.forEach(
        (scenario, tokens) -> {
          String property = "scenarios-by-prompt-tokens." + scenario;
          if (Collections.frequency(fromTokens.values(), tokens) > 1) {
            throw refused(property, tokens, "another scenario starts at the same length");
          }
          set(property, tokens, from -> builder.scenarioForPromptsFrom(from, scenario));
        });
  }

  private static void applyFloors(String name, ResourceLoader resources, LlmLatency.Builder builder)
      throws IOException {
    if (name.startsWith("classpath:") || name.startsWith("file:")) {
      try (InputStream in = resources.getResource(name).getInputStream()) {
        builder.floors(Floors.load(in, name));
      }
    } else {
      // Two letters or more, so that a drive on Windows is still a path.
      Assert.isTrue(
          !name.matches("[\\w*]{2,}:.*"), "it must be a path, classpath:NAME or file:PATH");
      builder.floorCache(path(name));
    }
  }

  private static void declare(
      LlmLatencyProperties.DeclaredFloor given, LlmLatency.Builder builder) {
    String model = given.model();
    Double rate = given.promptTokensPerSecond();
    Duration pace = given.timePerOutputToken();
    if (given.endpoint() == null || model == null || rate == null) {
      throw new IllegalArgumentException(
          "a floor needs endpoint, model and prompt-tokens-per-second");
    }
    Floor floor = Floor.of(given.overhead(), rate);
    builder.floor(
        FloorKey.of(given.endpoint().strip(), model.strip()),
        pace == null ? floor : floor.withPace(pace));
  }

  /** No error quotes a value, since a URL or a header may hold a key. */
  private static void applyServerMetrics(
      Map<String, LlmLatencyProperties.Server> servers, LlmLatency.Builder builder) {
    Set<String> endpoints = new HashSet<>();
    servers.forEach(
        (name, server) -> {
          try {
            ServerMetrics metrics = serverMetrics(server);
            Assert.isTrue(
                endpoints.add(metrics.endpoint()),
                "another name has the same endpoint; list replicas together in urls");
            builder.serverMetrics(metrics);
          } catch (IllegalArgumentException e) {
            throw refused("server-metrics." + name, "******", e.getMessage());
          }
        });
  }

  private static ServerMetrics serverMetrics(LlmLatencyProperties.Server server) {
    ServerMetrics metrics =
        ServerMetrics.at(
            Stream.concat(Stream.ofNullable(server.url()), server.urls().stream())
                .toArray(String[]::new));
    for (Map.Entry<String, String> header : server.headers().entrySet()) {
      metrics = metrics.withHeader(header.getKey(), header.getValue());
    }
    String endpoint = server.endpoint();
    return endpoint == null ? metrics : metrics.forEndpoint(endpoint);
  }

  /** An empty name switches a file off. Missing directories are made, as for Boot's log file. */
  private static void setFile(String property, @Nullable String name, Setter<Path> setter) {
    set(
        property,
        StringUtils.hasText(name) ? name : null,
        text -> {
          Path file = path(text);
          if (Files.isDirectory(file)) {
            throw new IOException("it is a directory");
          } else if (!Files.isDirectory(directory(file))) {
            Files.createDirectories(directory(file));
          }
          setter.set(file);
        });
  }

  private static Path directory(Path file) {
    return requireNonNull(file.getParent(), "only a directory has no parent");
  }

  /** A properties file keeps the spaces at the end of a line. */
  private static Path path(String name) {
    return Path.of(name.strip()).toAbsolutePath();
  }

  private static <T> void set(String property, @Nullable T value, Setter<T> setter) {
    try {
      if (value != null) {
        setter.set(value);
      }
    } catch (IllegalArgumentException e) {
      throw refused(property, value, e.getMessage());
    } catch (IOException e) {
      throw refused(property, value, e.toString());
    }
  }

  private static RuntimeException refused(
      String property, @Nullable Object value, @Nullable String reason) {
    return new InvalidConfigurationPropertyValueException(
        LlmLatencyProperties.PREFIX + "." + property, value, reason);
  }
}
