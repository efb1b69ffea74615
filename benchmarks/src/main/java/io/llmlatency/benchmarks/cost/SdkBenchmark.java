package io.llmlatency.benchmarks.cost;

import static java.time.Duration.ZERO;

import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.core.Timeout;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.models.chat.completions.ChatCompletionStreamOptions;
import io.llmlatency.benchmarks.Api;
import io.llmlatency.benchmarks.MemoryServer;
import io.llmlatency.benchmarks.SimulatedTime;
import io.llmlatency.benchmarks.Telemetry;
import io.llmlatency.benchmarks.cost.Tally.Variant;
import io.llmlatency.call.Turn;
import io.opentelemetry.instrumentation.openai.v1_1.OpenAITelemetry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import okhttp3.OkHttpClient;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** A streamed chat through openai-java: bare, under OpenTelemetry's instrumentation, and ours. */
@State(Scope.Thread)
@Warmup(iterations = 50)
public class SdkBenchmark {
  private static final ChatCompletionCreateParams CHAT =
      ChatCompletionCreateParams.builder()
          .model("bench")
          .addUserMessage("Why is the sky blue?")
          .streamOptions(ChatCompletionStreamOptions.builder().includeUsage(true).build())
          .build();

  /** The SDK's timeouts replace its client's, and each one wakes Okio's watchdog thread. */
  private static final Timeout NO_TIMEOUTS =
      Timeout.builder().request(ZERO).read(ZERO).write(ZERO).build();

  private final MetricsServer metrics = new MetricsServer();
  private final Ours withTurns =
      new Ours(Telemetry.asInStarter().serverMetrics(metrics.forEndpoint(MemoryServer.url(""))));
  private final Map<String, Ours> ours =
      Map.of(
          "ours", new Ours(),
          "starter", new Ours(Telemetry.asInStarter()),
          "turn", withTurns,
          "unsampled", new Ours(Telemetry.unsampled()));
  private final OpenAITelemetry peer = OpenAITelemetry.create(Telemetry.recording());
  private final List<Variant> variants = new ArrayList<>();

  @Setup
  public void setUp(Blackhole sink) {
    add("Empty", Api.OPENAI.answer(0), 32, sink);
    // Two tokens are the fewest that give a call every phase and figure.
    add("Short", Api.OPENAI.answer(2), 32, sink);
    add("Long", Api.OPENAI.answer(500), 1, sink);
  }

  @Benchmark
  public void interleaved() throws IOException {
    Tally.sampleEach(variants);
  }

  @TearDown
  public void tearDown() {
    ours.values().forEach(Ours::close);
    metrics.close();
  }

  private void add(String length, List<String> answer, int repeats, Blackhole sink) {
    MemoryServer server = MemoryServer.streaming(answer, new SimulatedTime());
    Map<String, OpenAIClient> clients = new HashMap<>();
    clients.put("bare", sdk(server.client()).build());
    clients.put("peer", peer.wrap(sdk(server.client()).build()));
    ours.forEach(
        (name, setUp) ->
            clients.put(
                name, sdk(setUp.bare(answer)).addInterceptor(setUp.adapter.interceptor()).build()));
    clients.forEach(
        (name, client) ->
            variants.add(
                new Variant(
                    name + length,
                    repeats,
                    name.equals("turn") ? () -> inTurn(client, sink) : () -> chat(client, sink))));
  }

  private static OpenAIOkHttpClient.Builder sdk(OkHttpClient client) {
    return OpenAIOkHttpClient.builder()
        .baseUrl(MemoryServer.url("/v1"))
        .apiKey("dummy")
        .timeout(NO_TIMEOUTS)
        .okHttpClient(client);
  }

  private void inTurn(OpenAIClient client, Blackhole sink) {
    try (Turn unused = withTurns.latency.turn("ask")) {
      chat(client, sink);
    }
  }

  private static void chat(OpenAIClient client, Blackhole sink) {
    try (var chunks = client.chat().completions().createStreaming(CHAT)) {
      chunks.stream().forEach(sink::consume);
    }
  }
}
