package io.llmlatency.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** What a command, run in this JVM, returned and printed. */
record Cli(int status, String out, String err) {
  static final ObjectMapper JSON = new ObjectMapper();

  static Cli run(Object... args) {
    return runWith(Map.of(), args);
  }

  static Cli runWith(Map<String, String> environment, Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Terminal terminal = Terminal.plain(new PrintWriter(out), new PrintWriter(err), environment);
    int status =
        Main.run(terminal, Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
    return new Cli(status, out.toString(), err.toString());
  }

  static JsonNode json(Path file) throws IOException {
    return JSON.readTree(file.toFile());
  }

  static List<JsonNode> lines(Path log) throws IOException {
    List<JsonNode> calls = new ArrayList<>();
    for (String line : Files.readAllLines(log)) {
      calls.add(JSON.readTree(line));
    }
    return calls;
  }

  static List<String> ids(Path log) throws IOException {
    return lines(log).stream().map(call -> call.path("id").asText()).toList();
  }
}
