package io.llmlatency.internal.recording;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Requests that the user has ruled out: {@code host[:port]}, {@code /path}, or both together. */
public final class Exclusion {
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?:(?<host>[\\w.*-]+|\\[[\\w:.%]+])(?<port>:\\d{1,5})?)?(?<path>/[^?#\\s]*)?");

  private final Pattern endpoint;
  private final Pattern path;

  private Exclusion(Pattern endpoint, Pattern path) {
    this.endpoint = endpoint;
    this.path = path;
  }

  public static Exclusion parse(String text) {
    Matcher parts = SYNTAX.matcher(text.strip());
    if (text.isBlank() || !parts.matches()) {
      // A URL may hold a credential, so the message does not repeat it.
      throw new IllegalArgumentException(
          "exclude takes a host, a path or both, such as mail.example.com:8443/v1, with no scheme");
    }
    String host = parts.group("host") == null ? ".*" : glob(parts.group("host"));
    String port = parts.group("port") == null ? ":\\d+" : parts.group("port");
    String path = parts.group("path") == null ? "" : parts.group("path").replaceFirst("/$", "");
    return new Exclusion(
        Pattern.compile(host + port, Pattern.CASE_INSENSITIVE),
        Pattern.compile(glob(path) + "(/.*)?"));
  }

  boolean covers(Server server, String requestPath) {
    return endpoint.matcher(server.endpoint()).matches() && path.matcher(requestPath).matches();
  }

  private static String glob(String text) {
    return Arrays.stream(text.split("\\*+", -1))
        .map(Pattern::quote)
        .collect(Collectors.joining(".*"));
  }
}
