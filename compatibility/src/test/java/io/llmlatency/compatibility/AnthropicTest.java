package io.llmlatency.compatibility;

import static io.llmlatency.compatibility.testing.Dialect.ANTHROPIC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.anthropic.bedrock.backends.BedrockBackend;
import com.anthropic.client.AnthropicClient;
import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.core.http.AsyncStreamResponse;
import com.anthropic.core.opentelemetry.OpenTelemetryOptions;
import com.anthropic.models.messages.MessageCreateParams;
import com.anthropic.models.messages.RawMessageStreamEvent;
import io.llmlatency.LlmLatency;
import io.llmlatency.anthropic.AnthropicLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.compatibility.testing.Signatures;
import io.llmlatency.compatibility.testing.Task;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.regions.Region;

/** What is particular to anthropic-java: its own span, its asynchronous client and its backends. */
class AnthropicTest {
  private static final String SDK_SPAN = "anthropic.messages.create";
  private static final AttributeKey<Long> OUTPUT_TOKENS =
      AttributeKey.longKey("gen_ai.usage.output_tokens");

  @RegisterExtension final Fixture fixture = new Fixture();
  private final MessageCreateParams.Builder params =
      MessageCreateParams.builder().model("m").maxTokens(9).addUserMessage("Why?");
  private final BlockingQueue<RawMessageStreamEvent> events = new LinkedBlockingQueue<>();

  @Test
  void theSpanNestsUnderTheSdksAndTokensAreCountedOnce() {
    AnthropicClient client = measured(traced());
    play(() -> fixture.underParent(() -> count(client)));

    fixture.assertLineage("parent", SDK_SPAN, "attempt");
    assertThat(fixture.spans())
        .filteredOn(span -> span.getAttributes().toString().contains("gen_ai.request.model"))
        .extracting(SpanData::getName)
        .containsExactly(SDK_SPAN);
    assertThat(outputTokensInTrace()).containsExactly(3L);
    assertThat(fixture.metrics())
        .anyMatch(metric -> metric.getName().endsWith("usage.output_tokens"));
  }

  @Test
  void aWrappersSpanHoldsTheSdksAndTokensAreCountedOnce() {
    AnthropicClient client = measured(traced());
    play(
        () -> {
          try (CallRecorder call = fixture.latency.call("m").start();
              CallScope unused = call.makeCurrent()) {
            return count(client);
          }
        });

    fixture.assertLineage("chat m", SDK_SPAN);
    assertThat(outputTokensInTrace()).containsExactly(3L);
  }

  @Test
  void withNoSpanOfTheSdksTheCallsSpanHasTheTokens() {
    AnthropicClient client = measured(untraced());
    play(() -> count(client));

    assertThat(fixture.span("chat m").getAttributes().get(OUTPUT_TOKENS)).isEqualTo(3L);
  }

  @Test
  void anAsynchronousRetryAlsoNestsUnderTheSdksSpan() throws Exception {
    AnthropicClient client = measured(traced());
    CompletableFuture<Void> done = fixture.underParent(() -> stream(client).onCompleteFuture());
    fixture.server.accept().reply(529, "{}");
    ANTHROPIC.serve(fixture.server.accept());
    done.join();

    assertThat(fixture.call().reply().httpStatus()).contains(529);
    assertThat(fixture.answeredCall().flags()).contains(Flag.BACK_OFF, Flag.ATTEMPTS_RECORDED);
    fixture.assertLineage("parent", SDK_SPAN);
    String sdks = fixture.span(SDK_SPAN).getSpanId();
    assertThat(fixture.spans("attempt"))
        .extracting(SpanData::getParentSpanId)
        .containsExactly(sdks, sdks);
  }

  @Test
  void withNoSpanOfTheSdksAHandleKeepsTheParent() throws Exception {
    CallRecorder call = fixture.underParent(() -> fixture.latency.call("m").start());
    params.putAdditionalHeader(LlmLatency.CALL_HEADER, call.handle());
    AnthropicClient client = measured(untraced());
    play(() -> call.endWith(stream(client).onCompleteFuture()).join());

    fixture.assertLineage("parent", "chat m");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closingAnAsynchronousStreamCancelsTheCall(boolean afterHeaders) {
    var stream = stream(measured(untraced()));
    Conversation server = fixture.server.accept();
    if (afterHeaders) {
      server.respond(200, ANTHROPIC.contentType()).send(ANTHROPIC.opening());
      Await.next(events, "an event");
    }
    stream.close();

    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
    server.awaitHangUp();
  }

  @Test
  void cancellingTheFutureOfAWholeAnswerCancelsTheCall() {
    var message = measured(untraced()).async().messages().create(params.build());
    Conversation server = fixture.server.accept();
    message.cancel(true);

    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
    server.awaitHangUp();
  }

  @Test
  void aStreamsDefaultTimeoutIsOnSilenceAlone() {
    AnthropicClient client = measured(untraced());
    ClientTimeouts timeouts = play(() -> count(client)).request().timeouts();

    assertThat(timeouts.idle()).contains(Duration.ofMinutes(5));
    assertThat(timeouts.total()).contains(ClientTimeouts.OFF);
  }

  @Test
  void aSecondInterceptorOnABuiltClientTakesOver() {
    var summaries = AnthropicLatency.builder(fixture.latency).scenario("summary").build();
    AnthropicClient client =
        measured(untraced())
            .withOptions(options -> options.addInterceptor(summaries.interceptor()));

    assertThat(play(() -> count(client)).request().scenario()).isEqualTo("summary");
  }

  @Test
  void aWholeAnswerHasNoFirstToken() {
    var message = measured(untraced()).async().messages().create(params.build());
    fixture
        .server
        .accept()
        .reply(
            200,
            """
        {"type": "message", "id": "r1", "stop_reason": "end_turn", "content": [],
         "usage": {"input_tokens": 7, "output_tokens": 3}}
        """);

    assertThat(message.join().id()).isEqualTo("r1");
    CallRecord call = fixture.call();
    assertThat(call.unsplitReason()).contains(UnsplitReason.NOT_STREAMED);
    assertThat(call.reply().usage().outputTokens()).contains(3L);
  }

  @Test
  void theBedrockBackendsSignatureStaysValid() {
    BedrockBackend backend =
        BedrockBackend.builder()
            .baseUrl(fixture.server.url())
            .region(Region.of(Signatures.REGION))
            .awsCredentials(Signatures.CREDENTIALS)
            .build();
    params.putAdditionalHeader(LlmLatency.SCENARIO_HEADER, "summary");
    CompletableFuture<Void> done =
        stream(measured(AnthropicOkHttpClient.builder().backend(backend))).onCompleteFuture();
    Conversation server = fixture.server.accept();
    server.respond(
        200,
        Map.of(
            "Content-Type",
            Dialect.BEDROCK.contentType(),
            "X-Amzn-Bedrock-Content-Type",
            "application/json"));
    new String(ANTHROPIC.answer(), UTF_8)
        .lines()
        .filter(line -> line.startsWith("data: "))
        .map(line -> Base64.getEncoder().encodeToString(line.substring(6).getBytes(UTF_8)))
        .forEach(
            event -> server.send(Dialect.frame("event", "chunk", "{'bytes':'" + event + "'}")));
    server.end();
    done.join();

    Signatures.assertValid(server);
    assertThat(server.headers())
        .containsKey("traceparent")
        .doesNotContainKey(LlmLatency.SCENARIO_HEADER);
    assertThat(fixture.answeredCall().request().scenario()).isEqualTo("summary");
  }

  private AnthropicOkHttpClient.Builder untraced() {
    return AnthropicOkHttpClient.builder().baseUrl(fixture.server.url()).apiKey("dummy");
  }

  private AnthropicOkHttpClient.Builder traced() {
    return untraced()
        .openTelemetry(
            OpenTelemetryOptions.builder()
                .tracerProvider(fixture.openTelemetry.getTracerProvider())
                .build());
  }

  private AnthropicClient measured(AnthropicOkHttpClient.Builder builder) {
    AnthropicClient client =
        builder.addInterceptor(AnthropicLatency.create(fixture.latency).interceptor()).build();
    fixture.using(client::close);
    return client;
  }

  private long count(AnthropicClient client) {
    try (var response = client.messages().createStreaming(params.build())) {
      return response.stream().count();
    }
  }

  private AsyncStreamResponse<RawMessageStreamEvent> stream(AnthropicClient client) {
    return client.async().messages().createStreaming(params.build()).subscribe(events::add);
  }

  private CallRecord play(Callable<?> caller) {
    Task<?> reading = Task.start(caller);
    ANTHROPIC.serve(fixture.server.accept());
    reading.get();
    return fixture.answeredCall();
  }

  private List<Long> outputTokensInTrace() {
    return fixture.spans().stream()
        .map(span -> span.getAttributes().get(OUTPUT_TOKENS))
        .filter(Objects::nonNull)
        .toList();
  }
}
