package io.llmlatency.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.http.HttpExchange;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** An {@link LlmLatency} on a fake clock, driven as an adapter would, and the calls it recorded. */
public final class Rig {
  public final FakeClock clock = new FakeClock();
  public final List<CallRecord> calls = new CopyOnWriteArrayList<>();
  public final LlmLatency latency;

  public Rig() {
    this(LlmLatency.builder());
  }

  public Rig(LlmLatency.Builder builder) {
    latency = builder.listener(calls::add).clock(clock, clock).build();
  }

  /** Starts an attempt whose request has not been written yet. */
  public HttpExchange start(FakeRequest request) {
    return latency.http().start(request, latency.http().captureOrigin()).orElseThrow();
  }

  /** Starts an attempt and writes its request at once. */
  public HttpExchange send(FakeRequest request) {
    HttpExchange exchange = start(request);
    exchange.requestSent(request.body().getBytes(UTF_8).length);
    return exchange;
  }

  /** Sends a request, and answers it at once with the headers of an event stream. */
  public HttpExchange open(FakeRequest request) {
    HttpExchange exchange = send(request);
    exchange.responseStarted(200, Map.of("Content-Type", "text/event-stream")::get);
    return exchange;
  }

  /** Delivers text at a moment, to a caller who has been waiting for it. */
  public void receive(HttpExchange exchange, double millis, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    exchange.awaitingBody();
    clock.at(millis);
    exchange.bodyReceived(bytes, 0, bytes.length);
  }

  /** Delivers a server-sent event. Single quotes in it stand for double ones. */
  public void event(HttpExchange exchange, double millis, String data) {
    receive(exchange, millis, "data: " + data.replace('\'', '"') + "\n\n");
  }

  public CallRecord onlyCall() {
    assertThat(calls).hasSize(1);
    assertThat(latency.faultCount()).isZero();
    return calls.get(0);
  }
}
