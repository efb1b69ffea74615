package io.llmlatency.internal;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the name of a server as a user gives it, which may hold a credential. */
public final class Endpoints {
  /** Not {@link java.net.URI}, which finds no host in a name with an underscore. */
  private static final String HOST = "(?<host>[\\p{L}\\w.-]+|\\[[\\w:.%]+])(?::(?<port>\\d{1,5}))?";

  private static final Pattern HOST_AND_PORT = Pattern.compile(HOST);

  /** An {@code @} after the host may end a password that holds a slash, so it does not match. */
  private static final Pattern URL =
      Pattern.compile("(?<scheme>[a-zA-Z][\\w+.-]*)://(?:[^/?#]*@)?" + HOST + "(?:[/?#][^@]*)?");

  private static final Map<String, String> DEFAULT_PORTS =
      Map.of("http", "80", "ws", "80", "https", "443", "wss", "443");

  private Endpoints() {}

  /** Returns any name but a URL as it is. It refuses nothing, since a call log must open whole. */
  public static String withoutUrl(String name) {
    int scheme = name.lastIndexOf("://");
    if (scheme < 0) {
      return name;
    }
    return URL.matcher(name).matches()
        ? hostAndPort(name)
        : name.substring(Math.max(scheme + "://".length(), name.lastIndexOf('@') + 1));
  }

  /**
   * Returns a host with any port as it is, and a URL as its {@code host:port}.
   *
   * @throws IllegalArgumentException for anything else, which the message does not repeat
   */
  public static String hostAndPort(String given) {
    String text = given.strip();
    if (HOST_AND_PORT.matcher(text).matches()) {
      return text;
    }
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw new IllegalArgumentException("endpoint must be host:port or a URL");
    }
    String host = url.group("host").toLowerCase(Locale.ROOT);
    String port = url.group("port");
    if (port == null) {
      port = DEFAULT_PORTS.get(url.group("scheme").toLowerCase(Locale.ROOT));
    }
    return port == null ? host : host + ":" + port;
  }
}
