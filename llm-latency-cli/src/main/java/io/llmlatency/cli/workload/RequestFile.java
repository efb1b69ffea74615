package io.llmlatency.cli.workload;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.llmlatency.call.CallRequest;
import io.llmlatency.cli.io.Json;
import io.llmlatency.cli.io.UserError;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Requests in OpenAI's batch format. All are checked before the first is sent. */
public final class RequestFile {
  /** The lines of a file may differ, so one refusal says little about the rest. */
  private static final int REFUSALS_TO_STOP = 5;

  private static final Set<String> METHODS = Set.of("POST", "PUT", "PATCH");

  private final Path file;
  private final List<RequestTemplate> requests = new ArrayList<>();
  private int line = 1;

  private RequestFile(Path file) {
    this.file = file;
  }

  /** Reads the whole file. A bad request is named by its line, and never quoted. */
  public static RequestFile read(Path file) {
    RequestFile read = new RequestFile(file);
    try (InputStream in = Files.newInputStream(file);
        JsonParser json = Json.MAPPER.createParser(in)) {
      read.readAll(json);
    } catch (IOException e) {
      throw UserError.cannot("read", file, e);
    }
    if (read.requests.isEmpty()) {
      throw new UserError(file + " holds no request");
    }
    return read;
  }

  /** Plans the first requests as the warm-up, and the rest at each load. */
  public Plan plan(List<Target> targets, int warmUp, List<Load> loads, Limits limits, long seed) {
    if (warmUp >= requests.size()) {
      throw new UserError(
          "--warmup " + warmUp + " leaves none of the " + requests.size() + " requests in " + file);
    }
    List<RequestTemplate> measured = requests.subList(warmUp, requests.size());
    List<Batch> batches = new ArrayList<>();
    for (Load load : loads) {
      boolean isStep = loads.size() > 1 || targets.size() > 1 || load.isOpen();
      String scenario = isStep ? load.label() : CallRequest.DEFAULT_SCENARIO;
      int calls = Math.min(limits.callsAt(load), measured.size());
      batches.add(Batch.of(scenario, load, calls, measured::get, limits, seed));
    }
    Batch first = Batch.oneByOne(Plan.WARM_UP, warmUp, i -> requests.get(i % warmUp));
    return Plan.of(targets, first, batches, REFUSALS_TO_STOP);
  }

  private void readAll(JsonParser json) throws IOException {
    while (startsRequest(json)) {
      try {
        requests.add(request(json.readValueAsTree()));
      } catch (JsonProcessingException e) {
        throw invalid("not valid JSON");
      }
    }
  }

  private boolean startsRequest(JsonParser json) throws IOException {
    JsonToken token;
    try {
      token = json.nextToken();
    } catch (JsonProcessingException e) {
      token = JsonToken.NOT_AVAILABLE;
    }
    line = json.currentLocation().getLineNr();
    if (token != null && token != JsonToken.START_OBJECT) {
      throw invalid("expected a JSON object with \"custom_id\", \"method\", \"url\" and \"body\"");
    }
    return token != null;
  }

  private RequestTemplate request(JsonNode entry) {
    JsonNode body = entry.path("body");
    String path = text(entry, "url", "").strip();
    String method = text(entry, "method", "POST").strip().toUpperCase(Locale.ROOT);
    if (!path.startsWith("/")) {
      throw invalid("\"url\" must be a path, such as /v1/chat/completions");
    } else if (!body.isObject()) {
      throw invalid("\"body\" must be a JSON object");
    } else if (!METHODS.contains(method)) {
      throw invalid("\"method\" must be one that has a body, such as POST");
    }
    return FileRequest.of(text(entry, "custom_id", "line-" + line), method, path, body);
  }

  private String text(JsonNode entry, String field, String fallback) {
    JsonNode value = entry.path(field);
    if (value.isContainerNode()) {
      throw invalid("\"" + field + "\" must be text");
    }
    return value.asText("").isBlank() ? fallback : value.asText();
  }

  private UserError invalid(String reason) {
    return new UserError(file + ":" + line + ": " + reason);
  }
}
