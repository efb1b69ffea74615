package io.llmlatency.wire;

import static io.llmlatency.wire.Sample.CHAT;
import static io.llmlatency.wire.TimedStream.phases;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.diagnosis.Lever;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What llm-d's router and TensorRT-LLM's engine report of a call. */
class RouterAndEngineTest {
  private static final String ROUTER = "x-llm-d-flow-queue-duration-ms";
  private static final String ANSWER = "{'choices':[{'finish_reason':'stop'}]}";
  private static final String USAGE = "{'usage':{'prompt_tokens':50,'completion_tokens':11}}";
  private static final String ENGINE =
      "server_queue;dur=200.000000, server_ttft;dur=250.000000, server_e2e;dur=350.000000";

  private final Rig rig = new Rig(LlmLatency.builder().defaultRules());

  @Test
  void theEngineBehindARouterMayHaveAQueueOfItsOwn() {
    CallRecord call = new TimedStream(CHAT, ROUTER, "200").words(800, 21).and(ANSWER).end();

    assertThat(phases(call)).isEqualTo("queue 700, prefill 100, decode 200");
    assertThat(call.split()).isEqualTo(Split.ESTIMATED);
    assertThat(call.reply().reported().routerQueue()).contains(ofMillis(200));
  }

  @ParameterizedTest
  @CsvSource({
    "60, 'queue 60, server 40'",
    "900, queue 100",
    "0, server 100",
    "-5, server 100",
    "soon, server 100"
  })
  void withoutAFloorTheEnginesPartIsNotSplit(String header, String expected) {
    CallRecord call = Playback.whole(CHAT.path, ANSWER, ROUTER, header);

    assertThat(phases(call)).isEqualTo(expected);
    assertThat(call.split()).isEqualTo(Split.UNKNOWN);
    assertThat(call.work()).isEmpty();
  }

  @Test
  void azureNamesTheDeploymentThatACallSpilledOverTo() {
    String served = "x-ms-deployment-name";
    CallRecord usual = Playback.whole(CHAT.path, ANSWER, served, "reserved");
    CallRecord spilled =
        Playback.whole(
            CHAT.path, ANSWER, served, "paygo", "x-ms-spillover-from-deployment", "reserved");

    assertThat(usual.reply().upstream()).isEmpty();
    assertThat(spilled.reply().upstream()).contains("paygo");
  }

  @ParameterizedTest
  @CsvSource({
    "x-litellm-cache-key, 6b86d8cb, true",
    "cf-aig-cache-status, HIT, true",
    "cf-aig-cache-status, MISS, false",
    "x-portkey-cache-status, SEMANTIC HIT, true",
    "x-portkey-cache-status, DISABLED, false",
    "Helicone-Cache, HIT, true",
    "X-Cache-Status, Hit, true",
    "X-Cache-Status, Bypass, false"
  })
  void aGatewaysCachedAnswerHasNoPhasesOfAModel(String header, String value, boolean cached) {
    String timed =
        "{'choices':[{'message':{'content':'Hi'},'finish_reason':'stop'}],"
            + "'usage':{'prompt_tokens':30,'completion_tokens':11},"
            + "'timings':{'prompt_ms':20,'predicted_ms':50,'predicted_n':11}}";
    CallRecord call = Playback.whole(CHAT.path, timed, header, value);

    assertThat(call.flags().contains(Flag.CACHED_ANSWER)).isEqualTo(cached);
    assertThat(call.reply().reported().equals(ServerTimings.NONE)).isEqualTo(cached);
    assertThat(phases(call)).isEqualTo(cached ? "server 100" : "queue 30, prefill 20, decode 50");
  }

  @Test
  void cachedAnswersShowNoPaceAndTeachNoFloor() {
    for (int i = 0; i < 40; i++) {
      rig.clock.at(0);
      new Playback(rig, CHAT.path, Playback.STREAMED, Framing.SSE, "cf-aig-cache-status", "HIT")
          .events(CHAT.chunk("a", 0), CHAT.chunk("b", 1), CHAT.chunk("c", 2))
          .events("{'usage':{'prompt_tokens':30,'completion_tokens':3}}", "[DONE]");
    }

    assertThat(rig.latency.floors().byKey()).isEmpty();
    assertThat(rig.calls)
        .hasSize(40)
        .allMatch(call -> call.timePerOutputToken().isEmpty() && call.interTokenLatency().isEmpty())
        .allMatch(call -> call.unsplitReason().orElseThrow() == UnsplitReason.CACHED_ANSWER);
  }

  @ParameterizedTest
  @CsvSource({"service-tier, flex", "performanceconfig-latency, optimized"})
  void bedrockInvokeNamesItsTierInAHeader(String header, String tier) {
    CallRecord call =
        Playback.whole(
            "/model/meta.llama3/invoke",
            "{'generation':'Hi','stop_reason':'stop'}",
            "x-amzn-bedrock-" + header,
            tier);

    assertThat(call.reply().serviceTier()).contains(tier);
  }

  @Test
  void theRoutersQueueIsNoPartOfTheRoundTrip() {
    HttpExchange exchange = rig.send(FakeRequest.of(CHAT.path, Playback.json(Playback.STREAMED)));
    rig.clock.at(240);
    exchange.responseStarted(
        200, Map.of(ROUTER, "200", "x-envoy-upstream-service-time", "30")::get);
    answer(exchange, 0);
    exchange.bodyEnded();

    assertThat(rig.onlyCall().roundTrip()).contains(ofMillis(10));
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 40, 300})
  void theDiagnosisCallsTheRoutersQueueLoadAndTheRestUnknown(int calls) {
    for (int i = 0; i < calls; i++) {
      HttpExchange exchange = start(1_000 * i, request(), Map.of(ROUTER, "200"));
      answer(exchange, 1_000 * i);
      exchange.bodyEnded();
    }

    Diagnosis diagnosis = rig.latency.snapshot().diagnosis().orElseThrow();
    assertThat(diagnosis.typical().load().orElseThrow().load()).isBetween(0.57, 0.58);
    assertThat(diagnosis.typical().load().orElseThrow().work()).isZero();
    assertThat(diagnosis.advice().get(0).lever()).isEqualTo(Lever.CAPACITY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "server_queue;dur=60.0, server_ttft;dur=70.0, server_e2e;dur=95.0|queue 60, prefill 10, server 5, decode 25",
        "server_queue;dur=60, server_ttft;dur=50|queue 60, server 40",
        "ctx_queue;dur=60, my_server_queue;dur=60, server_queue;dur=x|server 100"
      })
  void tensorRtTimesAWholeAnswerInItsHeaders(String header, String expected) {
    assertThat(phases(Playback.whole(CHAT.path, ANSWER, "Server-Timing", header)))
        .isEqualTo(expected);
  }

  @Test
  void tensorRtTimesAStreamAfterItsEnd() {
    for (int i = 0; i < 10; i++) {
      HttpExchange exchange = start(1_000 * i, optedIn(), Map.of());
      answer(exchange, 1_000 * i);
      rig.receive(
          exchange,
          1_000 * i + 350,
          "event: trtllm.perf_metrics\ndata: {\"Server-Timing\":\"" + ENGINE + "\"}\n\n");
      exchange.bodyEnded();
    }

    assertThat(rig.calls).hasSize(10).allMatch(call -> call.outcome() == Outcome.OK);
    assertThat(phases(rig.calls.get(0))).isEqualTo("queue 200, prefill 50, decode 100");
    Diagnosis diagnosis = rig.latency.snapshot().diagnosis().orElseThrow();
    assertThat(diagnosis.typical().load().orElseThrow().load()).isBetween(0.57, 0.58);
  }

  @Test
  void aClientThatStopsBeforeThoseTimingsHasStillSucceeded() {
    HttpExchange exchange = start(0, optedIn(), Map.of());
    answer(exchange, 0);
    exchange.closed();

    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.OK);
    assertThat(rig.onlyCall().split()).isEqualTo(Split.UNKNOWN);
  }

  private static FakeRequest request() {
    return FakeRequest.of(CHAT.path, Playback.json(Playback.STREAMED));
  }

  private static FakeRequest optedIn() {
    return request().withHeader("X-TRTLLM-return-metrics", "1");
  }

  private HttpExchange start(double millis, FakeRequest request, Map<String, String> headers) {
    rig.clock.at(millis);
    HttpExchange exchange = rig.send(request);
    exchange.responseStarted(200, headers::get);
    return exchange;
  }

  /** The first token comes after 250 ms, and the last after 350. */
  private void answer(HttpExchange exchange, double start) {
    for (int i = 0; i < 11; i++) {
      rig.event(exchange, start + 250 + 10 * i, Playback.json(CHAT.chunk(" word", i)));
    }
    rig.event(exchange, start + 350, Playback.json(USAGE));
    rig.event(exchange, start + 350, "[DONE]");
  }
}
