package io.llmlatency.okhttp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import okio.BufferedSink;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gateway passes its users' bodies on, with their SDKs' headers, from a pool of threads. */
class ForwardedRetryTest {
  private final AtomicLong nanos = new AtomicLong();
  private final List<CallRecord> calls = new ArrayList<>();
  private final LlmLatency latency =
      LlmLatency.builder()
          .clock(() -> Instant.EPOCH.plusNanos(nanos.get()), nanos::get)
          .listener(calls::add)
          .build();
  private final OkHttpClient client = OkHttpLatency.create(latency).instrument(new OkHttpClient());

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneUsersRetryDoesNotContinueAnothersFailure(boolean equalBodies) throws IOException {
    try (MockWebServer server = new MockWebServer()) {
      server.start(InetAddress.getLoopbackAddress(), 0);
      server.enqueue(new MockResponse().setResponseCode(429));
      server.enqueue(new MockResponse().setBody("{\"choices\":[{\"text\":\"a\"}]}"));

      forward(server, equalBodies ? whole() : streamed("Alice"), 0);
      nanos.set(3_000_000_000L);
      forward(server, equalBodies ? whole() : streamed("Bob"), 1);
    }

    assertThat(calls).hasSize(2);
    assertThat(calls.get(1).request().startedAt()).isEqualTo(Instant.ofEpochSecond(3));
    assertThat(calls.get(1).flags()).doesNotContain(Flag.BACK_OFF);
  }

  private static RequestBody whole() {
    return RequestBody.create(
        "{\"model\":\"m\",\"prompt\":\"Hi\"}", MediaType.get("application/json"));
  }

  private static RequestBody streamed(String user) {
    return new RequestBody() {
      @Override
      public MediaType contentType() {
        return MediaType.get("application/json");
      }

      @Override
      public void writeTo(BufferedSink sink) throws IOException {
        sink.writeString("{\"model\":\"m\",\"prompt\":\"" + user + "\"}", UTF_8);
      }
    };
  }

  private void forward(MockWebServer server, RequestBody body, int retries) throws IOException {
    Request request =
        new Request.Builder()
            .url(server.url("/v1/completions"))
            .header("X-Stainless-Retry-Count", Integer.toString(retries))
            .post(body)
            .build();
    try (Response response = client.newCall(request).execute()) {
      response.body().string();
    }
  }
}
