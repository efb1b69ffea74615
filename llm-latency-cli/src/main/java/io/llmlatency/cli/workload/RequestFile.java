package io.llmlatency.cli.workload;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.llmlatency.call.CallRequest;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.text.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import okio.ByteString;

/** Requests in OpenAI's batch format. All are checked before the first is sent. */
public final class RequestFile {
  /** The lines of a file may differ, so one refusal says little about the rest. */
  private static final int REFUSALS_TO_STOP = 5;

  private static final Set<String> METHODS = Set.of("POST", "PUT", "PATCH");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private final Path file;
  private final BaseUrl base;
  private final List<ProbeRequest> requests = new ArrayList<>();
  private int line = 1;

  private RequestFile(Path file, BaseUrl base) {
    this.file = file;
    this.base = base;
  }

  /** Reads the whole file. A bad request is named by its line, and never quoted. */
  public static RequestFile read(Path file, BaseUrl base) {
    RequestFile read = new RequestFile(file, base);
    try (InputStream in = Files.newInputStream(file);
        JsonParser json = JSON.createParser(in)) {
      read.readAll(json);
    } catch (IOException e) {
      throw UserError.cannot("read", file, e);
    }
    if (read.requests.isEmpty()) {
      throw new UserError(file + " holds no request");
    }
    return read;
  }

  /** Plans the first requests as the warm-up, and the rest at each pace. */
  public Plan plan(int warmUp, List<Load> loads) {
    if (warmUp >= requests.size()) {
      throw new UserError(
          "--warmup " + warmUp + " leaves none of the " + requests.size() + " requests in " + file);
    }
    List<ProbeRequest> measured = requests.subList(warmUp, requests.size());
    List<Batch> batches = new ArrayList<>();
    for (Load load : loads) {
      String scenario =
          loads.size() == 1 ? CallRequest.DEFAULT_SCENARIO : new Step(null, load).scenario();
      batches.add(Batch.of(scenario, load, measured));
    }
    long calls = warmUp + (long) measured.size() * loads.size();
    String cost = Formats.count(calls, "call") + " from " + file;
    return new Plan(
        Batch.of(Plan.WARM_UP, Plan.ONE_BY_ONE, requests.subList(0, warmUp)),
        batches,
        cost,
        REFUSALS_TO_STOP);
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

  private ProbeRequest request(JsonNode entry) {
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
    String model = body.path("model").asText("");
    return new ProbeRequest(
        text(entry, "custom_id", "line-" + line),
        model.isBlank() ? "unknown" : model,
        method,
        base.plus(path),
        ByteString.of(bytes(body)));
  }

  private String text(JsonNode entry, String field, String fallback) {
    JsonNode value = entry.path(field);
    if (value.isContainerNode()) {
      throw invalid("\"" + field + "\" must be text");
    }
    return value.asText("").isBlank() ? fallback : value.asText();
  }

  /** Writing bytes, unlike writing a string, keeps an unpaired surrogate as its escape. */
  private static byte[] bytes(JsonNode body) {
    try {
      return JSON.writeValueAsBytes(body);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private UserError invalid(String reason) {
    return new UserError(file + ":" + line + ": " + reason);
  }
}
