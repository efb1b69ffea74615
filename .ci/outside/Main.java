package io.llmlatency.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.llmlatency.LlmLatency;
import io.llmlatency.okhttp.OkHttpLatency;
import io.llmlatency.otel.OtelListener;
import io.opentelemetry.api.OpenTelemetry;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;

/** Runs the README's code against a model and a collector, and fails unless it exports the call. */
public final class Main {
  private static final String QUESTION =
      """
      {"model":"my-model","stream":true,"messages":[{"role":"user","content":"Hello"}]}
      """;
  private static final String ANSWER =
      """
      data: {"choices":[{"index":0,"delta":{"content":"Hi"},"finish_reason":"stop"}]}

      data: [DONE]

      """;

  private Main() {}

  public static void main(String[] args) throws IOException {
    StringBuffer exported = new StringBuffer();
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/v1/chat/completions", exchange -> answer(exchange, ANSWER));
    server.createContext("/otlp", exchange -> exported.append(answer(exchange, "")));
    server.start();
    try {
      callAndExport("http://127.0.0.1:" + server.getAddress().getPort());
    } finally {
      server.stop(0);
    }
    for (String name : List.of("chat my-model", "network", "llm.latency.phase.duration")) {
      if (exported.indexOf(name) < 0) {
        throw new AssertionError(name + " was not exported");
      }
    }
  }

  private static void callAndExport(String url) throws IOException {
    System.setProperty("otel.exporter.otlp.endpoint", url + "/otlp");
    System.setProperty("otel.exporter.otlp.protocol", "http/protobuf");
    Request request =
        new Request.Builder()
            .url(url + "/v1/chat/completions")
            .post(RequestBody.create(QUESTION, MediaType.get("application/json")))
            .build();

    OpenTelemetry sdk = QuickStart.run(client -> client.newCall(request).execute().body().string());
    judgeAnObjective(sdk, request);
    ((Closeable) sdk).close(); // Exports what is pending.
  }

  private static void judgeAnObjective(OpenTelemetry sdk, Request request) throws IOException {
    LlmLatency latency =
        LlmLatency.builder()
            .defaultRules()
            .objectives("ttft.p95<1.5s")
            .listener(OtelListener.create(sdk))
            .build();
    OkHttpClient client = OkHttpLatency.create(latency).instrument(new OkHttpClient());
    client.newCall(request).execute().body().string();

    if (!latency.snapshot().toJson().contains("ttft.p95")) {
      throw new AssertionError("The snapshot lacks the objective: " + latency.snapshot());
    }
  }

  /** Sends the answer, and returns the request's body. */
  private static String answer(HttpExchange exchange, String answer) throws IOException {
    try (exchange) {
      String request = new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1);
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(answer.getBytes(UTF_8));
      return request;
    }
  }
}
