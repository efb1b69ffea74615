package io.llmlatency.cli.workload;

import io.llmlatency.cli.io.UserError;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import okhttp3.HttpUrl;

/** The server that the user named. Every request goes to its host and port. */
public final class BaseUrl {
  private static final Pattern VERSION_AT_END = Pattern.compile("/v\\d+(?:(?:alpha|beta)\\d*)?$");

  private static final Pattern ENDPOINT_AT_END =
      Pattern.compile("/(?:(?:chat/)?completions|responses|messages|api/chat)$");
  private static final Pattern AZURE_HOST =
      Pattern.compile(
          ".*\\.(?:(?:openai|cognitiveservices|services\\.ai)\\.azure|api\\.cognitive\\.microsoft)\\.com");

  /** The known APIs that are no {@link Api}. */
  private static final Pattern OTHER_API_AT_END =
      Pattern.compile(
          "(?:(?::|%3[Aa])(?:streamR|r)awPredict|/model/.+/(?:converse|invoke)[a-z-]*|/v[12]/chat"
              + "|/api/generate|/completion|/infill|/interactions|-generation/generation)/*$");

  private final HttpUrl url;
  private final String path;

  private BaseUrl(HttpUrl url) {
    this.url = url;
    this.path = url.encodedPath().replaceAll("/+$", "");
  }

  /** Parses {@code --url}. No message quotes it, since its query may hold a key. */
  public static BaseUrl parse(String text) {
    HttpUrl url = HttpUrl.parse(text);
    if (url == null) {
      throw new UserError("--url must be a full URL, such as http://localhost:8080");
    } else if (!url.username().isEmpty() || !url.password().isEmpty()) {
      throw new UserError("--url must not hold a password: use --key-env or --header");
    } else if (OTHER_API_AT_END.matcher(url.encodedPath()).find()) {
      throw new UserError(
          "--url names an API for which generated requests are not supported:"
              + " give only the server, and your own requests with --requests");
    }
    return new BaseUrl(url);
  }

  /** The URL as it was given. */
  public HttpUrl url() {
    return url;
  }

  /** Whether two URLs have the same scheme, host and port, so that one key is meant for both. */
  public boolean hasSameOrigin(BaseUrl other) {
    return url.scheme().equals(other.url.scheme())
        && url.host().equals(other.url.host())
        && url.port() == other.url.port();
  }

  /** Whether two URLs seem to lead to one server. */
  public boolean isSameServer(BaseUrl other) {
    return url.port() == other.url.port() && machine().equals(other.machine());
  }

  /** Whether this is OpenAI's own API, or Azure's. */
  boolean isHostedOpenAi() {
    return isAzure() || url.host().matches("(.*\\.)?openai\\.com");
  }

  /** Whether Mistral's own server answers, which refuses any field that it does not know. */
  boolean isMistral(String model) {
    return url.host().endsWith(".mistral.ai") || (isAzure() && model.matches("(?i).*[sx]tral.*"));
  }

  /** The path below which OpenAI's endpoints lie, such as {@code /v1}. */
  String openAiRoot() {
    String root = ENDPOINT_AT_END.matcher(path).replaceFirst("");
    if (path.isEmpty() && isAzure()) {
      return "/openai/v1";
    }
    // Gemini's and Azure's compatible APIs have their version further up, or in the query.
    boolean complete = !root.equals(path) || root.matches(".*/(v\\d\\w*|deployments)(/.*)?");
    return complete ? root : root + "/v1";
  }

  /** The path as it was given, without a trailing slash. */
  String path() {
    return path;
  }

  /** The path without a trailing version such as {@code /v1}. */
  String unversionedPath() {
    return VERSION_AT_END.matcher(path).replaceFirst("");
  }

  /** Adds a path and its query. A version or an endpoint that both have is written once. */
  HttpUrl plus(String pathAndQuery) {
    boolean needsAzureRoot = path.isEmpty() && isAzure() && pathAndQuery.startsWith("/v1/");
    String root = needsAzureRoot ? "/openai" : ENDPOINT_AT_END.matcher(path).replaceFirst("");
    String unversioned = VERSION_AT_END.matcher(root).replaceFirst("");
    String version = root.substring(unversioned.length());
    return at((pathAndQuery.startsWith(version + "/") ? unversioned : root) + pathAndQuery);
  }

  /** Replaces the path, and adds to the query. */
  HttpUrl at(String pathAndQuery) {
    String[] parts = pathAndQuery.split("\\?", 2);
    String query =
        Stream.of(url.encodedQuery(), parts.length == 2 ? parts[1] : null)
            .filter(Objects::nonNull)
            .distinct()
            .collect(Collectors.joining("&"));
    return url.newBuilder()
        .encodedPath(parts[0])
        .encodedQuery(query.isEmpty() ? null : query)
        .build();
  }

  private boolean isAzure() {
    return AZURE_HOST.matcher(url.host()).matches();
  }

  private String machine() {
    return url.host().matches("127\\.0\\.0\\.1|::1") ? "localhost" : url.host();
  }
}
