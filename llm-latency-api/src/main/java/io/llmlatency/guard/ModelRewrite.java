package io.llmlatency.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request's path and body with another model's name in them. The other bytes are unchanged. */
final class ModelRewrite {
  private static final JsonFactory JACKSON = new JsonFactory();

  /** Azure's path holds {@code deployments/NAME}, and Google's {@code models/NAME:method}. */
  private static final Pattern NAME_IN_PATH =
      Pattern.compile("(?<=/deployments/)[^/]+|(?<=/models/)[^/]+(?=(:|%3[Aa])\\w+$)");

  /**
   * Paths that choose the model whatever the body says: Cloudflare's for Azure, Vertex's endpoints
   * (but for the shared one), Bedrock's and Hugging Face's.
   */
  private static final Pattern FIXED_BY_PATH =
      Pattern.compile("/azure-openai/|/endpoints/(?!openapi/)|/model/|/models/.+/v1/");

  private final String path;
  private final byte[] body;

  private ModelRewrite(String path, byte[] body) {
    this.path = path;
    this.body = body;
  }

  /**
   * Replaces the {@code model} of a JSON body, and the one in an Azure or Google path. Absent if
   * the request names none, or if it would not reach the other model or not be valid for it.
   *
   * @param path percent-encoded
   */
  static Optional<ModelRewrite> of(String path, byte[] body, String model) {
    Matcher inPath = NAME_IN_PATH.matcher(path);
    boolean namedInPath = inPath.find();
    try {
      if (usesCache(body) || (!namedInPath && FIXED_BY_PATH.matcher(path).find())) {
        return Optional.empty();
      }
      byte[] changed = replaceInBody(body, model);
      String segment = URLEncoder.encode(model, UTF_8).replace("+", "%20");
      return changed == null && !namedInPath
          ? Optional.empty()
          : Optional.of(
              new ModelRewrite(inPath.replaceFirst(segment), changed == null ? body : changed));
    } catch (IOException malformed) {
      return Optional.empty();
    }
  }

  String path() {
    return path;
  }

  byte[] body() {
    return body;
  }

  /** Gemini binds a cache to its model. In OpenAI's format, it is named in a nested object. */
  private static boolean usesCache(byte[] body) throws IOException {
    try (JsonParser json = JACKSON.createParser(body)) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        String name = token == JsonToken.VALUE_STRING ? json.currentName() : null;
        if ("cachedContent".equals(name) || "cached_content".equals(name)) {
          return true;
        }
      }
      return false;
    }
  }

  private static byte @Nullable [] replaceInBody(byte[] body, String model) throws IOException {
    try (JsonParser json = JACKSON.createParser(body)) {
      json.nextToken();
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        if (json.nextToken() == JsonToken.VALUE_STRING && json.currentName().equals("model")) {
          int afterOpeningQuote = (int) json.currentTokenLocation().getByteOffset() + 1;
          json.finishToken();
          int closingQuote = (int) json.currentLocation().getByteOffset() - 1;
          ByteArrayOutputStream changed = new ByteArrayOutputStream(body.length + model.length());
          changed.write(body, 0, afterOpeningQuote);
          changed.write(JsonStringEncoder.getInstance().quoteAsUTF8(model));
          changed.write(body, closingQuote, body.length - closingQuote);
          return changed.toByteArray();
        }
        json.skipChildren();
      }
      return null;
    }
  }
}
