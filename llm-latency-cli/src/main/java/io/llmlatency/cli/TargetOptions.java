package io.llmlatency.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.llmlatency.cli.io.Json;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.workload.Api;
import io.llmlatency.cli.workload.BaseUrl;
import io.llmlatency.cli.workload.Credentials;
import io.llmlatency.cli.workload.Target;
import io.llmlatency.floor.ServerMetrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import okhttp3.HttpUrl;
import okio.ByteString;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/**
 * What a probe calls. Each {@code --vs} begins another target, so these options can be repeated,
 * and are read from the parsed command line in their order rather than from the fields.
 */
@SuppressWarnings("UnusedVariable")
final class TargetOptions {
  private static final int MAX_TARGETS = 8;
  private static final Set<String> SINGLE_OPTIONS =
      Set.of(
          "--url",
          "--model",
          "--api",
          "--extra-body",
          "--key-env",
          "--key-header",
          "--server-metrics");

  @Option(
      names = "--url",
      paramLabel = "URL",
      required = true,
      description = "The server, with or without /v1.")
  private List<String> urls = new ArrayList<>();

  @Option(names = "--model", paramLabel = "NAME", description = "The model to call.")
  private List<String> models = new ArrayList<>();

  @Option(
      names = "--api",
      paramLabel = "API",
      description =
          "openai, responses, completions, anthropic, gemini or ollama (default: what the URL points to, or else openai).")
  private List<Api> apis = new ArrayList<>();

  @Option(
      names = "--extra-body",
      paramLabel = "JSON",
      description = "Fields to merge into each request.")
  private List<String> extraBodies = new ArrayList<>();

  @Option(
      names = "--key-env",
      paramLabel = "NAME",
      description = "The environment variable that holds the API key.")
  private List<String> keyVariables = new ArrayList<>();

  @Option(
      names = "--key-header",
      paramLabel = "NAME",
      description = "The header for the key, if not the API's own, such as api-key.")
  private List<String> keyHeaders = new ArrayList<>();

  @Option(
      names = {"-H", "--header"},
      paramLabel = "HEADER",
      description = "An extra header, as 'Name: value'. Repeatable.")
  private List<String> headers = new ArrayList<>();

  @Option(
      names = "--server-metrics",
      paramLabel = "URL",
      description =
          "The server's own metrics, which show its load. For replicas, separate their URLs with commas. No key or header is sent there.")
  private List<String> metricsUrls = new ArrayList<>();

  @Option(
      names = "--vs",
      description =
          "Compare with another target, whose options (those above) follow. It takes the rest from the first target, but a key and headers only on the same server. Repeatable.")
  private boolean[] furtherTargets = {};

  /** The options of one target. */
  private record Given(Map<String, String> values, List<String> headers) {
    Given() {
      this(new HashMap<>(), new ArrayList<>());
    }

    @Nullable String get(String option) {
      return values.get(option);
    }

    BaseUrl base() {
      String url = get("--url");
      if (url == null) {
        throw new UserError("the first target needs --url, before --vs");
      }
      return BaseUrl.parse(url);
    }

    void inherit(Given first, String... options) {
      for (String option : options) {
        values.computeIfAbsent(option, first::get);
      }
    }
  }

  /** Returns the targets, of which the first is the one that the others are compared with. */
  List<Target> targets(ParseResult parsed, Map<String, String> environment) {
    List<Given> all = split(parsed);
    if (all.size() > MAX_TARGETS) {
      throw new UserError("at most " + MAX_TARGETS + " targets can be compared");
    }
    all.stream().skip(1).forEach(later -> inheritFromFirst(later, all.get(0)));
    List<Target> targets = new ArrayList<>();
    for (Given given : all) {
      BaseUrl base = given.base();
      String api = given.get("--api");
      String model = given.get("--model");
      targets.add(
          new Target(
              all.size() == 1 ? null : Character.toString('A' + targets.size()),
              base,
              api == null ? Api.of(base.url()) : Api.valueOf(api.toUpperCase(Locale.ROOT)),
              model == null || model.isBlank() ? null : model,
              extraBody(given.values().getOrDefault("--extra-body", "{}")),
              Credentials.of(
                  environment, given.get("--key-env"), given.get("--key-header"), given.headers()),
              all.stream().filter(other -> other.base().isSameServer(base)).count() > 1));
    }
    return targets;
  }

  /** Returns the metrics that were named, each for its target's server. */
  List<ServerMetrics> serverMetrics(ParseResult parsed) {
    List<Given> all = split(parsed);
    List<ServerMetrics> named = new ArrayList<>();
    for (Given given : all) {
      String urls = given.get("--server-metrics");
      if (urls != null) {
        given.inherit(all.get(0), "--url");
        try {
          HttpUrl server = given.base().url().newBuilder().encodedPath("/").query(null).build();
          named.add(ServerMetrics.at(urls.split(",")).forEndpoint(server.toString()));
        } catch (IllegalArgumentException e) {
          throw new UserError("--server-metrics: " + e.getMessage());
        }
      }
    }
    return named;
  }

  private static List<Given> split(ParseResult parsed) {
    List<Given> all = new ArrayList<>(List.of(new Given()));
    Map<String, Iterator<String>> values = new HashMap<>();
    for (OptionSpec option : parsed.matchedOptions()) {
      String name = option.longestName();
      Given current = all.get(all.size() - 1);
      Iterator<String> next = values.computeIfAbsent(name, n -> option.stringValues().iterator());
      if (name.equals("--vs")) {
        all.add(new Given());
      } else if (name.equals("--header")) {
        current.headers().add(next.next());
      } else if (SINGLE_OPTIONS.contains(name) && current.values().put(name, next.next()) != null) {
        throw new UserError(
            name + " was given twice; to compare two targets, put --vs between them");
      }
    }
    return all;
  }

  /**
   * Fills in the options that a later target lacks. A key must never reach a server that it was not
   * given for.
   */
  private static void inheritFromFirst(Given later, Given first) {
    if (later.get("--url") == null) {
      later.inherit(first, "--url", "--api");
    }
    later.inherit(first, "--model", "--extra-body");
    if (later.base().hasSameOrigin(first.base())) {
      later.inherit(first, "--key-env", "--key-header");
      if (later.headers().isEmpty()) {
        later.headers().addAll(first.headers());
      }
    }
  }

  private static ObjectNode extraBody(String text) {
    if (Json.parse(ByteString.encodeUtf8(text)) instanceof ObjectNode fields) {
      return fields;
    }
    throw new UserError("--extra-body must be a JSON object, such as '{\"temperature\":0}'");
  }
}
