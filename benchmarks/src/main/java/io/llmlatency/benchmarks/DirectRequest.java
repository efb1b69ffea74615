package io.llmlatency.benchmarks;

import io.llmlatency.LlmLatency;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.OutgoingRequest;
import org.jspecify.annotations.Nullable;

/** A request that is reported straight to the recorder, with no HTTP client to dilute the cost. */
public final class DirectRequest implements OutgoingRequest {
  private final String scenario;
  private final byte[] body;

  public DirectRequest(String model, String scenario) {
    this.scenario = scenario;
    this.body = Api.request(model, "Why is the sky blue?");
  }

  /** Starts an attempt, and writes its request. */
  public HttpExchange send(LlmLatency latency) {
    HttpExchange exchange = latency.http().start(this).orElseThrow();
    exchange.requestSent(body.length);
    return exchange;
  }

  public static void respond(HttpExchange exchange, int status) {
    exchange.responseStarted(
        status, name -> name.equals("Content-Type") ? "text/event-stream" : null);
  }

  public static void deliver(HttpExchange exchange, byte[] event) {
    exchange.bodyReceived(event, 0, event.length);
  }

  @Override
  public String method() {
    return "POST";
  }

  @Override
  public String host() {
    return "127.0.0.1";
  }

  @Override
  public int port() {
    return 1;
  }

  @Override
  public String path() {
    return Api.OPENAI.path();
  }

  @Override
  public @Nullable String header(String name) {
    return name.equals(LlmLatency.SCENARIO_HEADER) ? scenario : null;
  }

  @Override
  public boolean peekBody(BodySink sink) {
    sink.write(body);
    return true;
  }
}
