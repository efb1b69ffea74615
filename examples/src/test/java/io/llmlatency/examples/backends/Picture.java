package io.llmlatency.examples.backends;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The dashboard as Grafana's libraries drew it: the panels of its first screen, by title. */
record Picture(Map<String, JsonNode> firstScreen) {
  private static final Path FOLDER = Path.of("target/dashboard");

  /** Draws NAME.png, and fails if a query does. The rows are drawn open, or else left out. */
  static Picture draw(String name, boolean withRows, String... options)
      throws IOException, InterruptedException {
    ObjectNode dashboard = (ObjectNode) Backend.JSON.readTree(Dashboard.FILE.toFile());
    List<JsonNode> top =
        dashboard.get("panels").valueStream().filter(panel -> !panel.has("collapsed")).toList();
    if (!withRows) {
      dashboard.putArray("panels").addAll(top);
    }
    Path file = Files.createDirectories(FOLDER).resolve(name + ".dashboard.json");
    Path report = FOLDER.resolve(name + ".report.json");
    Backend.JSON.writeValue(file.toFile(), dashboard);

    List<String> command = new ArrayList<>(List.of(System.getProperty("preview"), file.toString()));
    command.addAll(List.of("--png", FOLDER.resolve(name + ".png").toString()));
    command.addAll(List.of(options));
    Process preview = new ProcessBuilder(command).redirectOutput(report.toFile()).start();
    String errors = preview.errorReader().lines().toList().toString();
    int status = preview.waitFor();

    JsonNode drawn = Backend.JSON.readTree(report.toFile());
    assertThat(drawn.findValues("errors")).as("the queries' errors").allMatch(JsonNode::isEmpty);
    assertThat(status).as("%s %s", errors, drawn.path("pageErrors")).isZero();
    Map<String, JsonNode> panels = new LinkedHashMap<>();
    drawn
        .get("panels")
        .valueStream()
        .limit(top.size())
        .forEach(panel -> panels.put(panel.get("title").asText(), panel));
    return new Picture(panels);
  }

  /** Returns the last value of each series that has any, as it is shown, by its name. */
  Map<String, String> panel(String title) {
    Map<String, String> shown = new LinkedHashMap<>();
    for (JsonNode series : firstScreen.get(title).get("series")) {
      if (series.get("points").asInt() > 0) {
        shown.put(series.get("name").asText().strip(), series.get("last").asText());
      }
    }
    return shown;
  }

  List<String> emptyPanels() {
    return firstScreen.keySet().stream().filter(title -> panel(title).isEmpty()).toList();
  }
}
