package io.llmlatency.compatibility.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Turn;
import io.llmlatency.call.TurnPart;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Signatures;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.trace.Traces;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an adapter also promises where the application handles the bytes itself. */
abstract class RawClientContract extends AdapterContract {
  private static final int MEGABYTE = 1 << 20;

  RawClientContract() {
    super(Dialect.OPENAI);
  }

  /** No SDK here numbered the retry, so it may be another user's, through a gateway. */
  @Test
  @Override
  void eachAttemptIsACallAndTheLastHoldsAllThatTheCallerWaited() {
    use(fixture.latency, LONG_TIMEOUT, () -> fixture.at(1050));
    refuseOnceAndAnswer(ask(Map.of()));

    assertThat(fixture.call().reply().errorType()).contains("429");
    CallRecord retried = fixture.answeredCall();
    assertThat(retried.request().attempt()).isEqualTo(2);
    assertThat(retried.timeline().firstToken()).contains(Duration.ofMillis(200));
  }

  @Test
  void theBytesAreTheSame() {
    Task<byte[]> reading = post(RawCaller.CHAT_PATH, Map.of());
    dialect.serve(fixture.server.accept());

    assertThat(reading.get()).isEqualTo(dialect.answer());
    fixture.answeredCall();
  }

  @Test
  void otherTrafficPassesUnrecorded() {
    Task<byte[]> reading = post("/v1/files", Map.of(LlmLatency.SCENARIO_HEADER, "upload"));
    server = fixture.server.accept();
    server.reply(200, "{}");

    assertThat(reading.get()).asString().isEqualTo("{}");
    assertThat(server.headers()).doesNotContainKeys("traceparent", LlmLatency.SCENARIO_HEADER);
    assertThat(fixture.spans()).isEmpty();
  }

  @Test
  void anEmbeddingIsAPartOfItsTurnAndNoCall() {
    Traces traces = Traces.wholeRun();
    LlmLatency latency = fixture.using(fixture.builder().listener(traces).build());
    RawCaller caller = (RawCaller) use(latency, LONG_TIMEOUT, null);
    String vectors = "{\"data\":[" + "0.125,".repeat(MEGABYTE) + "0]}";
    Task<byte[]> reading =
        Task.start(
            () -> {
              try (Turn unused = latency.turn("ask");
                  InputStream body = caller.post("/v1/embeddings", Map.of(), "{}").body()) {
                byte[] answer = body.readAllBytes();
                caller.ask(Map.of()).rest();
                return answer;
              }
            });
    server = fixture.server.accept();
    fixture.at(300);
    server.reply(200, vectors);
    dialect.serve(fixture.server.accept());

    assertThat(Arrays.mismatch(reading.get(), vectors.getBytes(UTF_8))).isEqualTo(-1);
    assertThat(server.body()).isEqualTo("{}");
    assertThat(fixture.answeredCall().request().turnId()).isPresent();
    Await.until("the turn", () -> traces.snapshot().turns().isPresent());
    assertThat(traces.snapshot().turns().orElseThrow().mean().parts())
        .containsExactly(Map.entry(TurnPart.EMBEDDINGS, Duration.ofMillis(300)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /quotes/api/generate | identity | {"make":"Toyota","model":"Corolla"} | 200 | {"response":"9,000"}
          /quotes/api/generate | identity | {"make":"Toyota","model":"Corolla"} | 500 | {}
          /search/completions | identity | {"prompt":"red sho"} | 200 | {"choices":["red shoes"]}
          /surveys/7/responses | identity | {"input":"Fine"} | 200 | {"status":"completed"}
          /model/7/invoke | identity | {"features":[1,2]} | 200 | {"score":0.5}
          /sms/v1/messages | gzip | unreadable | 200 | {"id":"7","status":"queued"}
          /courses/7/completions | identity | '' | 200 | {}
          """)
  void anotherServiceOnAPathLikeAnLlmsIsLeftAlone(
      String path, String encoding, String body, int status, String answer) {
    Task<byte[]> reading = post(path, Map.of("Content-Encoding", encoding), body);
    server = fixture.server.accept();
    server.reply(status, answer);

    assertThat(reading.get()).asString().isEqualTo(answer);
    assertThat(server.body()).isEqualTo(body);
    assertThat(server.headers()).doesNotContainKey("traceparent");
    assertThat(fixture.spans()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/llm/responses",
        "/serving-endpoints/responses",
        "/v1/chat",
        "/llama/completion",
        "/v1/interactions",
        "/gateway/v1/messages",
        "/ollama/api/chat"
      })
  void aModelAndAPromptAreACallOnEveryKnownPathThoughItFails(String path) {
    Task<byte[]> reading = post(path, Map.of());
    fixture.server.accept().reply(503, "{}");
    reading.get();

    CallRecord call = fixture.call();
    assertThat(call.request().model()).contains("m");
    assertThat(call.request().inFlightAtStart()).contains(0);
    assertThat(call.request().traceId()).contains(fixture.spans().get(0).getTraceId());
  }

  @Test
  void aModelsAnswerShowsACallAndMakesItsPathKnown() {
    RawCaller caller = (RawCaller) caller();
    String path = "/llama/completions";
    String noModel = "{\"prompt\":\"Why\",\"stream\":true}";
    Task<byte[]> reading =
        Task.start(
            () ->
                fixture.underParent(
                    () -> caller.post(path, Map.of(), noModel).body().readAllBytes()));
    dialect.serve(fixture.server.accept());
    reading.get();
    assertThat(fixture.call().request().traceId()).contains(fixture.span("parent").getTraceId());
    fixture.assertLineage("parent", "text_completion");

    reading = post(path, Map.of(), noModel);
    server = fixture.server.accept();
    server.reply(503, "{}");
    reading.get();
    assertThat(fixture.call().reply().errorType()).contains("503");
    assertThat(server.headers()).containsKey("traceparent");
  }

  @Test
  void theServerLearnsOfTheCallsSpan() {
    chat(Map.of());

    fixture.answeredCall();
    assertThat(server.headers().get("traceparent")).contains(fixture.span("chat m").getSpanId());
  }

  @Test
  void aSignatureThatCoversAControlHeaderStaysValid() {
    String path = "/v1/chat/completions";
    Map<String, String> headers =
        Signatures.sign(
            fixture.server.url() + path,
            Map.of(LlmLatency.SCENARIO_HEADER, "summary"),
            RawCaller.CHAT,
            Instant.EPOCH);
    headers.put(LlmLatency.CALL_HEADER, "unsigned");
    Task<byte[]> reading = post(path, headers);
    server = fixture.server.accept();
    dialect.serve(server);
    reading.get();

    Signatures.assertValid(server);
    assertThat(server.headers())
        .containsKey("traceparent")
        .doesNotContainKey(LlmLatency.CALL_HEADER);
    assertThat(fixture.answeredCall().request().scenario()).isEqualTo("summary");
  }

  @Test
  void aLongStreamIsNotKept() {
    byte[] event = dialect.token("x".repeat(1000));
    assertDeliveredAndNotKept(new String(event, UTF_8).repeat(MEGABYTE / event.length));
  }

  @Test
  void aLineThatNeverEndsIsNotKept() {
    assertDeliveredAndNotKept("data: {\"x" + "x".repeat(MEGABYTE));
  }

  private void assertDeliveredAndNotKept(String text) {
    byte[] piece = text.getBytes(UTF_8);
    RawCaller caller = (RawCaller) caller();
    InputStream body =
        respond(
            Task.start(() -> caller.post(RawCaller.CHAT_PATH, Map.of(), RawCaller.CHAT).body()), 0);
    long before = heapInUse();
    Task<Object> reading =
        Task.start(
            () -> {
              byte[] got = new byte[piece.length];
              for (int i = 0; i < 100; i++) {
                body.readNBytes(got, 0, got.length);
                assertThat(Arrays.mismatch(got, piece)).isEqualTo(-1);
              }
              return null;
            });
    IntStream.range(0, 100).forEach(i -> server.send(piece));
    reading.get();

    assertThat(heapInUse() - before).isLessThan(25L * MEGABYTE);
    server.end();
    assertThat(Task.start(body::read).get()).isEqualTo(-1);
    assertThat(fixture.call().outcome()).isNotEqualTo(Outcome.ABANDONED);
  }

  private static long heapInUse() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private Task<byte[]> post(String path, Map<String, String> headers) {
    return post(path, headers, RawCaller.CHAT);
  }

  private Task<byte[]> post(String path, Map<String, String> headers, String request) {
    RawCaller caller = (RawCaller) caller();
    return Task.start(
        () -> {
          try (InputStream body = caller.post(path, headers, request).body()) {
            return body.readAllBytes();
          }
        });
  }
}
