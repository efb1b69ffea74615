package io.llmlatency.examples.backends;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Grafana dashboard's queries, with its variables filled in as Grafana does it. */
final class Dashboard {
  static final Path FILE = Path.of("../dashboards/llm-latency.json");
  private static final Pattern LABEL = Pattern.compile("\\{\\{(\\w+)}}");
  private static final Pattern LABEL_VALUES = Pattern.compile("label_values\\((.+), (\\w+)\\)");

  record Query(String panel, boolean inRow, String expr, String legend, boolean exemplars) {
    /** What the legend calls the line with these labels. */
    String name(JsonNode labels) {
      return LABEL
          .matcher(legend)
          .replaceAll(label -> Matcher.quoteReplacement(labels.path(label.group(1)).asText()))
          .replaceAll(" +", " ")
          .strip();
    }
  }

  record Filter(String name, String metric, String label) {}

  private final JsonNode json;

  Dashboard() throws IOException {
    json = Backend.JSON.readTree(FILE.toFile());
  }

  /** The queries for one scenario and the application's model. */
  List<Query> queries(String scenario, Duration window) {
    List<Query> queries = new ArrayList<>();
    for (JsonNode panelOrRow : json.get("panels")) {
      for (JsonNode panel : panelOrRow.findParents("targets")) {
        for (JsonNode target : panel.get("targets")) {
          String expr =
              target
                  .get("expr")
                  .asText()
                  .replaceAll("\\$__(rate_interval|range)", window.toMillis() + "ms")
                  .replace("${scenario:regex}", escape(scenario))
                  .replace("${model:regex}", escape(Application.MODEL))
                  .replaceAll("\\$\\{(instance|endpoint|port):regex}", ".*");
          queries.add(
              new Query(
                  panel.get("title").asText(),
                  panelOrRow.has("collapsed"),
                  expr,
                  target.path("legendFormat").asText(),
                  target.path("exemplar").asBoolean()));
        }
      }
    }
    return queries;
  }

  List<Filter> filters() {
    List<Filter> filters = new ArrayList<>();
    for (JsonNode variable : json.at("/templating/list")) {
      if (variable.get("type").asText().equals("query")) {
        Matcher query = LABEL_VALUES.matcher(variable.get("query").asText());
        assertThat(query.matches()).as(variable.toString()).isTrue();
        filters.add(new Filter(variable.get("name").asText(), query.group(1), query.group(2)));
      }
    }
    return filters;
  }

  private static String escape(String name) {
    return name.replaceAll("[\\\\^$*+?.()|\\[\\]{}/]", "\\\\$0");
  }
}
