package io.llmlatency.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.models.messages.MessageCreateParams;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import io.llmlatency.LlmLatency;
import io.llmlatency.anthropic.AnthropicLatency;
import io.llmlatency.aws.AwsLatency;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Bedrock;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Enqueued;
import io.llmlatency.compatibility.testing.ScriptedServer;
import io.llmlatency.compatibility.testing.Signatures;
import io.llmlatency.jdk.JdkLatency;
import io.llmlatency.okhttp.OkHttpLatency;
import io.llmlatency.otel.OtelListener;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Scope;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import okhttp3.Call;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.bedrockruntime.model.ConverseStreamOutput;
import software.amazon.awssdk.services.bedrockruntime.model.ConverseStreamResponseHandler;

/** Runs each adapter in a JVM that has OpenTelemetry's Java agent, and reads the agent's spans. */
@Tag("external")
class JavaAgentTest {
  private static final String CHAT = "{\"model\":\"m\",\"stream\":true}";

  private static final Set<String> PHASES = Set.of("client", "network", "server", "decode");

  enum Client {
    OKHTTP(Dialect.OPENAI),
    OKHTTP_ENQUEUED(Dialect.OPENAI),
    JDK(Dialect.OPENAI),
    JDK_ASYNC(Dialect.OPENAI),
    OPENAI(Dialect.OPENAI),
    ANTHROPIC(Dialect.ANTHROPIC),
    BEDROCK(Dialect.BEDROCK);

    final Dialect dialect;

    Client(Dialect dialect) {
      this.dialect = dialect;
    }
  }

  @TempDir Path directory;

  @Test
  void eachCallIsOneTree() throws Exception {
    Map<String, JsonNode> spans = run(/* agentTracesOpenAi= */ true);

    assertThat(paths(spans, span -> isLeaf(span, spans)))
        .containsExactlyInAnyOrder(
            "OKHTTP > chat m > POST",
            "OKHTTP_ENQUEUED > chat m > POST",
            "JDK > chat m > POST",
            "JDK_ASYNC > chat m > POST",
            "OPENAI > chat m > chat m > POST",
            "ANTHROPIC > anthropic.messages.create > attempt",
            "ANTHROPIC > anthropic.messages.create > POST",
            "BEDROCK > attempt",
            "BEDROCK > chat m");
  }

  @Test
  void withoutTheAgentsOpenAiSpanEachCallHasItsTokensOnce() throws Exception {
    Map<String, JsonNode> spans = run(/* agentTracesOpenAi= */ false);

    assertThat(paths(spans, span -> span.toString().contains("gen_ai.usage.output_tokens")))
        .containsExactlyInAnyOrder(
            "OKHTTP > chat m",
            "OKHTTP_ENQUEUED > chat m",
            "JDK > chat m",
            "JDK_ASYNC > chat m",
            "OPENAI > chat m",
            "ANTHROPIC > anthropic.messages.create",
            "BEDROCK > chat m");
  }

  /** Serves one call of each client, and returns the spans other than phases, by their id. */
  private Map<String, JsonNode> run(boolean agentTracesOpenAi) throws Exception {
    Path output = directory.resolve("output");
    try (ScriptedServer server = new ScriptedServer()) {
      Process application = startWithAgent(server.url(), agentTracesOpenAi, output);
      try {
        for (Client client : Client.values()) {
          Conversation request = server.accept();
          client.dialect.serve(request);
          if (client == Client.BEDROCK) {
            Signatures.assertValid(request);
          }
        }
        assertThat(application.waitFor(Await.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      } finally {
        application.destroyForcibly();
      }
    }
    Map<String, JsonNode> spans = spansById(output);
    spans.values().removeIf(span -> PHASES.contains(span.get("name").asText()));
    return spans;
  }

  private static Process startWithAgent(String url, boolean tracesOpenAi, Path output)
      throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-javaagent:target/dependency/opentelemetry-javaagent.jar",
            "-Dotel.traces.exporter=logging-otlp",
            "-Dotel.metrics.exporter=none",
            "-Dotel.logs.exporter=none",
            "-Dotel.instrumentation.openai.enabled=" + tracesOpenAi,
            "-cp",
            System.getProperty("java.class.path"),
            Application.class.getName(),
            url)
        .redirectErrorStream(true)
        .redirectOutput(output.toFile())
        .start();
  }

  private static Map<String, JsonNode> spansById(Path output) throws IOException {
    Map<String, JsonNode> spans = new LinkedHashMap<>();
    for (String line : Files.readAllLines(output)) {
      if (line.contains("\"scopeSpans\"")) {
        for (JsonNode list :
            new ObjectMapper().readTree(line.substring(line.indexOf('{'))).findValues("spans")) {
          list.forEach(span -> spans.put(span.get("spanId").asText(), span));
        }
      }
    }
    return spans;
  }

  private static boolean isLeaf(JsonNode span, Map<String, JsonNode> spans) {
    return spans.values().stream()
        .noneMatch(other -> span.get("spanId").equals(other.get("parentSpanId")));
  }

  private static Stream<String> paths(Map<String, JsonNode> spans, Predicate<JsonNode> filter) {
    return spans.values().stream().filter(filter).map(span -> path(span, spans));
  }

  private static String path(JsonNode span, Map<String, JsonNode> spans) {
    JsonNode parent = spans.get(span.path("parentSpanId").asText());
    return (parent == null ? "" : path(parent, spans) + " > ") + span.get("name").asText();
  }

  /** Makes one call with each client, under a span of that client's name. */
  static final class Application {
    public static void main(String[] args) throws Exception {
      OpenTelemetry openTelemetry = GlobalOpenTelemetry.get();
      try (LlmLatency latency =
          LlmLatency.builder().listener(OtelListener.create(openTelemetry)).build()) {
        for (Client client : Client.values()) {
          Span parent = openTelemetry.getTracer("test").spanBuilder(client.name()).startSpan();
          try (Scope unused = parent.makeCurrent()) {
            call(client, latency, args[0]);
          }
          parent.end();
        }
      }
      Thread.sleep(2000); // The agent ends its Bedrock span after the future, and gives no sign.
      System.exit(0);
    }

    private static Object call(Client client, LlmLatency latency, String url) throws Exception {
      return switch (client) {
        case OKHTTP -> okHttp(latency, url).execute().body().string();
        case OKHTTP_ENQUEUED -> Enqueued.response(okHttp(latency, url)).join().body().string();
        case JDK -> jdk(latency).send(jdkRequest(url), BodyHandlers.ofString());
        case JDK_ASYNC -> jdk(latency).sendAsync(jdkRequest(url), BodyHandlers.ofString()).join();
        case OPENAI -> openAi(latency, url);
        case ANTHROPIC -> anthropic(latency, url);
        case BEDROCK -> bedrock(latency, url);
      };
    }

    private static Call okHttp(LlmLatency latency, String url) {
      RequestBody body = RequestBody.create(CHAT, MediaType.get("application/json"));
      return OkHttpLatency.create(latency)
          .instrument(new OkHttpClient())
          .newCall(new Request.Builder().url(url + "/v1/chat/completions").post(body).build());
    }

    private static HttpClient jdk(LlmLatency latency) {
      return JdkLatency.create(latency).instrument(HttpClient.newHttpClient());
    }

    private static HttpRequest jdkRequest(String url) {
      return HttpRequest.newBuilder(URI.create(url + "/v1/chat/completions"))
          .POST(BodyPublishers.ofString(CHAT))
          .build();
    }

    private static long openAi(LlmLatency latency, String url) {
      var client =
          OpenAIOkHttpClient.builder()
              .baseUrl(url + "/v1")
              .apiKey("dummy")
              .addInterceptor(OkHttpLatency.create(latency).interceptor())
              .build();
      var params = ChatCompletionCreateParams.builder().model("m").addUserMessage("Why?");
      try (var response = client.chat().completions().createStreaming(params.build())) {
        return response.stream().count();
      }
    }

    private static long anthropic(LlmLatency latency, String url) {
      var client =
          AnthropicOkHttpClient.builder()
              .baseUrl(url)
              .apiKey("dummy")
              .addInterceptor(AnthropicLatency.create(latency).interceptor())
              .build();
      var params = MessageCreateParams.builder().model("m").maxTokens(9).addUserMessage("Why?");
      try (var response = client.messages().createStreaming(params.build())) {
        return response.stream().count();
      }
    }

    private static Object bedrock(LlmLatency latency, String url) {
      var client =
          Bedrock.async(url)
              .overrideConfiguration(
                  c -> c.addExecutionInterceptor(AwsLatency.create(latency).interceptor()))
              .build();
      Consumer<ConverseStreamOutput> ignore = event -> {};
      return client
          .converseStream(
              request -> request.modelId("m"),
              ConverseStreamResponseHandler.builder().subscriber(ignore).build())
          .join();
    }
  }
}
