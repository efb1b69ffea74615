package io.llmlatency.cli.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.llmlatency.cli.io.Json;
import java.net.URLEncoder;
import java.util.Map;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/**
 * Where a probe sends its requests, and how it adapts them.
 *
 * @param name a letter when several targets are compared, and otherwise null
 * @param base the server
 * @param api the API of generated requests
 * @param model the model, or null to leave a file's requests their own
 * @param extraBody fields that are merged into each body
 * @param credentials the key and the extra headers
 * @param sharesServer whether another target is on the same server, and might share its cache
 */
public record Target(
    @Nullable String name,
    BaseUrl base,
    Api api,
    @Nullable String model,
    ObjectNode extraBody,
    Credentials credentials,
    boolean sharesServer) {
  /** Azure chooses the model by the path, also behind Cloudflare's gateway. */
  private static final Pattern DEPLOYMENT =
      Pattern.compile("(/deployments/|/azure-openai/[^/]+/)[^/]+");

  /** Returns a lone target that needs no key. */
  public static Target of(String url, String model) {
    BaseUrl base = BaseUrl.parse(url);
    ObjectNode nothing = JsonNodeFactory.instance.objectNode();
    return new Target(
        null,
        base,
        Api.of(base.url()),
        model,
        nothing,
        Credentials.NONE,
        /* sharesServer= */ false);
  }

  /**
   * Returns a request with the extra fields and, on a shared server, this name before its prompt.
   */
  ProbeRequest request(String id, String method, HttpUrl url, ObjectNode body) {
    merge(extraBody, body);
    if (sharesServer) {
      PromptPrefix.add(body, name + ". ");
    }
    String named = body.path("model").asText(requireNonNullElse(model, ""));
    return new ProbeRequest(
        id,
        named.isBlank() ? "unknown" : named,
        method,
        withModel(url),
        credentials,
        Json.bytes(body));
  }

  private HttpUrl withModel(HttpUrl url) {
    if (model == null) {
      return url;
    }
    String segment = URLEncoder.encode(model, UTF_8).replace("+", "%20");
    String path = DEPLOYMENT.matcher(url.encodedPath()).replaceFirst("$1" + segment);
    return url.newBuilder().encodedPath(path).build();
  }

  /** Merges as a JSON merge patch does: objects field by field, and null removes. */
  private static void merge(JsonNode patch, ObjectNode body) {
    for (Map.Entry<String, JsonNode> field : patch.properties()) {
      if (field.getValue().isNull()) {
        body.remove(field.getKey());
      } else if (field.getValue().isObject()) {
        merge(
            field.getValue(),
            body.get(field.getKey()) instanceof ObjectNode inner
                ? inner
                : body.putObject(field.getKey()));
      } else {
        body.set(field.getKey(), field.getValue().deepCopy());
      }
    }
  }
}
