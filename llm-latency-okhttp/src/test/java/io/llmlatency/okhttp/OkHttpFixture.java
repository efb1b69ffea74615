package io.llmlatency.okhttp;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.time.InstantSource;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A loopback server, and an {@link LlmLatency} whose clock only a test moves. */
abstract class OkHttpFixture {
  static final MediaType JSON = MediaType.get("application/json");
  static final String REQUEST = "{\"model\":\"m\",\"stream\":true,\"max_tokens\":9}";
  static final String STREAM =
      """
      data: {"choices":[{"delta":{"role":"assistant"}}]}

      data: {"choices":[{"delta":{"content":"Hé"}}]}

      data: {"choices":[{"delta":{"content":"llo"},"finish_reason":"stop"}]}

      data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":2}}

      data: [DONE]

      """;

  final MockWebServer server = new MockWebServer();
  final AtomicLong nanos = new AtomicLong();
  final BlockingQueue<CallRecord> calls = new LinkedBlockingQueue<>();
  final LlmLatency latency =
      LlmLatency.builder().clock(InstantSource.system(), nanos::get).listener(calls::add).build();
  final OkHttpLatency adapter = OkHttpLatency.create(latency);

  @BeforeEach
  void startServer() throws IOException {
    server.start(InetAddress.getLoopbackAddress(), 0);
  }

  @AfterEach
  void stopServer() throws IOException {
    latency.close();
    server.shutdown();
    assertThat(calls).as("further calls").isEmpty();
    assertThat(latency.faultCount()).isZero();
  }

  static MockResponse stream() {
    return new MockResponse()
        .setHeader("Content-Type", "text/event-stream")
        .setChunkedBody(STREAM, 17);
  }

  Request.Builder chat() {
    return new Request.Builder()
        .url(server.url("/v1/chat/completions"))
        .post(RequestBody.create(REQUEST, JSON));
  }

  static String read(OkHttpClient client, Request.Builder request) throws IOException {
    try (Response response = client.newCall(request.build()).execute()) {
      return response.body().string();
    }
  }

  OkHttpClient measured(boolean interceptorAlone, OkHttpClient.Builder client) {
    return interceptorAlone
        ? client.addInterceptor(adapter.interceptor()).build()
        : adapter.instrument(client.build());
  }

  void advance(long millis) {
    nanos.addAndGet(millis * 1_000_000);
  }

  CallRecord nextCall() throws InterruptedException {
    return requireNonNull(calls.poll(20, TimeUnit.SECONDS), "no call was recorded");
  }
}
