package io.llmlatency.cli.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.llmlatency.cli.io.Json;
import java.net.URLEncoder;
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
  private static final int BYTES_PER_TOKEN = 4;

  /** Gemini, Azure and Bedrock name the model in the path. */
  private static final Pattern MODEL_IN_PATH =
      Pattern.compile("(?<=/models/)[^/:?]+|(?<=/deployments/|/model/)[^/?]+");

  static FileRequest of(String id, String method, String path, JsonNode body) {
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
    return new FileRequest(id, method, path, Json.bytes(body), cap);
  }

  @Override
  public int promptTokens() {
    return body.size() / BYTES_PER_TOKEN;
  }

  @Override
  public ProbeRequest to(Target target) {
    ObjectNode adapted = (ObjectNode) Json.parse(body);
    String targetPath = path;
    if (target.model() != null) {
      Matcher inPath = MODEL_IN_PATH.matcher(path);
      if (!inPath.find() || adapted.has("model")) {
        adapted.put("model", target.model());
      }
      targetPath = inPath.replaceFirst(URLEncoder.encode(target.model(), UTF_8));
    }
    return target.request(id, method, target.base().plus(targetPath), adapted);
  }
}
