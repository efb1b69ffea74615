package io.llmlatency.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request's path and body with another model's name in them, for a guard's fallback. */
public final class ModelRewrite {
  private static final JsonFactory JACKSON = new JsonFactory();

  /** Azure's path holds {@code deployments/NAME}, and Google's {@code models/NAME:method}. */
  private static final Pattern NAME_IN_PATH =
      Pattern.compile("(?<=/deployments/)[^/]+|(?<=/models/)[^/]+(?=(:|%3[Aa])\\w+$)");

  private final String path;
  private final byte[] body;

  private ModelRewrite(String path, byte[] body) {
    this.path = path;
    this.body = body;
  }

  /**
   * Replaces the {@code model} of a JSON body, and the one in an Azure or Google path.
   *
   * @param path percent-encoded
   * @throws IOException if the request names a model in neither
   */
  public static ModelRewrite of(String path, byte[] body, String model) throws IOException {
    Matcher inPath = NAME_IN_PATH.matcher(path);
    byte[] changed = replaceInBody(body, model);
    if (changed == null && !inPath.find()) {
      throw new IOException("fallbackModel finds no model in the request's path or JSON body");
    }
    String segment = URLEncoder.encode(model, UTF_8).replace("+", "%20");
    return new ModelRewrite(inPath.replaceFirst(segment), changed == null ? body : changed);
  }

  /** The percent-encoded path. */
  public String path() {
    return path;
  }

  /** The body, whose other bytes are unchanged. It is not a copy. */
  public byte[] body() {
    return body;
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
    } catch (JsonProcessingException malformed) {
      return null; // Its message would quote the prompt.
    }
  }
}
