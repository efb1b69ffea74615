package io.llmlatency.cli.workload;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okio.ByteString;

/**
 * A line of a request file.
 *
 * @param id its name in the call log
 * @param method the HTTP method
 * @param path its path and query
 * @param body its JSON, which takes far less memory as bytes than as a tree
 * @param maxTokens the cap on its answer, or 0
 */
record FileRequest(String id, String method, String path, ByteString body, int maxTokens)
    implements RequestTemplate {
  /** Keeps numbers as they were written. */
  static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private static final int BYTES_PER_TOKEN = 4;

  /** Gemini, Azure and Bedrock name the model in the path. */
  private static final Pattern MODEL_IN_PATH =
      Pattern.compile("(?<=/models/)[^/:?]+|(?<=/deployments/|/model/)[^/?]+");

  static FileRequest of(String id, String method, String path, JsonNode body) throws IOException {
    int cap =
        Stream.of(
                "/max_completion_tokens",
                "/max_tokens",
                "/max_output_tokens",
                "/generationConfig/maxOutputTokens",
                "/inferenceConfig/maxTokens",
                "/options/num_predict")
            .mapToInt(field -> body.at(field).asInt())
            .filter(tokens -> tokens > 0)
            .findFirst()
            .orElse(0);
    return new FileRequest(id, method, path, bytes(body), cap);
  }

  @Override
  public int promptTokens() {
    return body.size() / BYTES_PER_TOKEN;
  }

  @Override
  public ProbeRequest to(Target target) {
    try {
      ObjectNode adapted = (ObjectNode) JSON.readTree(body.toByteArray());
      String model = target.model();
      String targetPath = path;
      if (model != null) {
        Matcher inPath = MODEL_IN_PATH.matcher(path);
        if (!inPath.find() || adapted.has("model")) {
          adapted.put("model", model);
        }
        targetPath = inPath.replaceFirst(URLEncoder.encode(model, StandardCharsets.UTF_8));
      }
      target.adapt(adapted);
      String named = adapted.path("model").asText(model == null ? "" : model);
      return new ProbeRequest(
          id,
          named.isBlank() ? "unknown" : named,
          method,
          target.base().plus(targetPath),
          target.credentials(),
          bytes(adapted));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writing bytes, unlike writing a string, keeps an unpaired surrogate as its escape. */
  private static ByteString bytes(JsonNode body) throws IOException {
    return ByteString.of(JSON.writeValueAsBytes(body));
  }
}
