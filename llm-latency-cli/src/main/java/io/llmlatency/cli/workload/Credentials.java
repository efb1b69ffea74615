package io.llmlatency.cli.workload;

import io.llmlatency.cli.io.UserError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** The key and the extra headers. Nothing here is ever printed. */
public final class Credentials {
  /** For a server that asks for nothing. */
  public static final Credentials NONE = new Credentials(null, Headers.of());

  private static final Pattern VARIABLE_NAME = Pattern.compile("[A-Z][A-Z_]*[A-Z0-9_]{0,4}");
  private static final Pattern KEY = Pattern.compile("[ -~]+");

  /** A shorter value is a setting, and hiding it would garble a message. */
  private static final int SHORTEST_SECRET = 8;

  private final @Nullable String key;
  private final Headers headers;

  private Credentials(@Nullable String key, Headers headers) {
    this.key = key;
    this.headers = headers;
  }

  /**
   * Reads the key from the environment, and parses the headers.
   *
   * @param keyHeader the header that carries the key, or null for the API's own
   */
  public static Credentials of(
      Map<String, String> environment,
      @Nullable String keyVariable,
      @Nullable String keyHeader,
      List<String> headerLines) {
    if (keyHeader != null && keyVariable == null) {
      throw new UserError("--key-header needs --key-env, which names the key's variable");
    }
    String key = keyVariable == null ? null : key(environment, keyVariable);
    Headers.Builder headers = new Headers.Builder();
    try {
      headerLines.forEach(headers::add);
      if (keyHeader != null && key != null) {
        return new Credentials(null, headers.set(keyHeader, key).build());
      }
    } catch (IllegalArgumentException quotesTheValue) {
      throw new UserError("a header must be 'Name: value', in printable ASCII");
    }
    return new Credentials(key, headers.build());
  }

  private static String key(Map<String, String> environment, String variable) {
    String key = environment.getOrDefault(variable, "").strip();
    if (key.isEmpty()) {
      // What does not look like a name may be the key itself.
      throw new UserError(
          VARIABLE_NAME.matcher(variable).matches()
              ? "--key-env: the environment variable " + variable + " is not set"
              : "--key-env takes the name of an environment variable that is set, not the key");
    } else if (!KEY.matcher(key).matches()) {
      throw new UserError("--key-env: the key in " + variable + " is not printable ASCII");
    }
    return key;
  }

  /** Returns the headers of a request. The user's own replace the API's. */
  public Headers headersFor(HttpUrl url) {
    Headers.Builder all = Headers.of(Api.of(url).headers(key)).newBuilder();
    headers.names().forEach(all::removeAll);
    return all.addAll(headers).build();
  }

  /** Returns a server's message without anything secret that the request held. */
  public String redact(String message, HttpUrl url) {
    List<@Nullable String> values = new ArrayList<>();
    headers.forEach(header -> values.addAll(Arrays.asList(header.getSecond().split(" "))));
    url.queryParameterNames().forEach(name -> values.addAll(url.queryParameterValues(name)));
    String redacted = key == null ? message : message.replace(key, "***");
    for (String value : values) {
      if (value != null && value.length() >= SHORTEST_SECRET) {
        redacted = redacted.replace(value, "***");
      }
    }
    return redacted;
  }
}
