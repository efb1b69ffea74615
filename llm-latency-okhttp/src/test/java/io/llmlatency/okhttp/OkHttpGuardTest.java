package io.llmlatency.okhttp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.guard.QueueGuard;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import okhttp3.Headers;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import okhttp3.mockwebserver.RecordedRequest;
import okio.Buffer;
import okio.BufferedSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class OkHttpGuardTest extends OkHttpFixture {
  private final QueueGuard guard = QueueGuard.builder(latency).maxWaiting(1).build();

  private OkHttpClient guarded(OkHttpGuard.Builder interceptor) {
    return measured(false, new OkHttpClient.Builder().addInterceptor(interceptor.build()));
  }

  /** Takes the only place: the clock stands still, so an unread response is still waiting. */
  private void whileOneCallWaits(OkHttpClient client, Callable<?> action) throws Exception {
    server.enqueue(stream());
    try (Response waiting = client.newCall(chat().build()).execute()) {
      server.takeRequest();
      action.call();
      assertThat(waiting.body().string()).isEqualTo(STREAM);
    }
    assertThat(nextCall().request().guardDecision()).contains(GuardDecision.ADMITTED);
  }

  @Test
  void aRefusedCallHasTheScenarioOfALoneInterceptor() throws Exception {
    OkHttpClient client =
        new OkHttpClient.Builder()
            .addInterceptor(OkHttpGuard.create(guard))
            .addInterceptor(OkHttpLatency.builder(latency).scenario("chat").build().interceptor())
            .build();

    whileOneCallWaits(
        client,
        () -> {
          client.newCall(chat().build()).execute().close();
          CallRequest refused = nextCall().request();
          assertThat(refused.guardDecision()).contains(GuardDecision.QUEUED);
          return assertThat(refused.scenario()).isEqualTo("chat");
        });
  }

  @Test
  void anotherModelGetsTheSameBodyWithOnlyItsNameChanged() throws Exception {
    OkHttpClient client = guarded(OkHttpGuard.builder(guard).fallbackModel("sm\"all"));
    String body =
        "{\"tools\":[{\"model\":\"é\"}],\"model\":%s,\"stream\":true,\"top_p\":0.10000000000000000555}";

    whileOneCallWaits(
        client,
        () -> {
          server.enqueue(stream());
          read(client, chat().post(RequestBody.create(body.formatted("\"m\""), JSON)));
          assertThat(server.takeRequest().getBody().readUtf8())
              .isEqualTo(body.formatted("\"sm\\\"all\""));
          CallRequest diverted = nextCall().request();
          assertThat(diverted.model()).contains("sm\"all");
          return assertThat(diverted.guardDecision()).contains(GuardDecision.DIVERTED);
        });
  }

  @Test
  void anotherServerGetsItsOwnCredentialsAndNeverThePrimarys() throws Exception {
    try (MockWebServer other = new MockWebServer()) {
      other.start(InetAddress.getLoopbackAddress(), 0);
      other.enqueue(stream());
      Headers own = Headers.of("Authorization", "Bearer fallback");
      OkHttpClient client = guarded(OkHttpGuard.builder(guard).fallbackServer(other.url("/"), own));
      Request.Builder request =
          chat()
              .url(server.url("/v1/chat/completions?key=secret&api-version=1"))
              .header("Authorization", "Bearer secret")
              .header("X-Team-Token", "secret")
              .header(LlmLatency.SCENARIO_HEADER, "chat");

      whileOneCallWaits(
          client,
          () -> {
            assertThat(read(client, request)).isEqualTo(STREAM);
            return assertThat(nextCall().request().scenario()).isEqualTo("chat");
          });

      RecordedRequest received = other.takeRequest();
      assertThat(received.getPath()).isEqualTo("/v1/chat/completions?api-version=1");
      assertThat(received.getHeaders().toMultimap().toString())
          .contains("Bearer fallback")
          .doesNotContain("secret");
      assertThat(received.getBody().readUtf8()).isEqualTo(REQUEST);
    }
  }

  @Test
  void eachModelHasItsOwnFallbackAndOneWithNoneIsAdmitted() throws Exception {
    OkHttpClient client =
        guarded(
            OkHttpGuard.builder(guard).fallbackModel("a", "a-mini").fallbackModel("b", "b-mini"));

    whileOneCallWaits(
        client,
        () -> {
          List<String> calls = new ArrayList<>();
          for (String model : List.of("a", "b", "c")) {
            server.enqueue(stream());
            String body = "{\"model\":\"" + model + "\",\"stream\":true}";
            read(client, chat().post(RequestBody.create(body, JSON)));
            CallRequest call = nextCall().request();
            calls.add(call.model().orElseThrow() + " " + call.guardDecision().orElseThrow());
          }
          return assertThat(calls)
              .containsExactly("a-mini DIVERTED", "b-mini DIVERTED", "c ADMITTED");
        });
  }

  @Test
  void aBodyOfTheApplicationsOwnKindIsWrittenOnceAndDiverted() throws Exception {
    OkHttpClient client = guarded(OkHttpGuard.builder(guard).fallbackModel("small"));
    Buffer once = new Buffer().writeUtf8(REQUEST);
    RequestBody draining =
        new RequestBody() {
          @Override
          public MediaType contentType() {
            return JSON;
          }

          @Override
          public long contentLength() {
            return REQUEST.length();
          }

          @Override
          public void writeTo(BufferedSink sink) throws IOException {
            sink.writeAll(once);
          }
        };

    whileOneCallWaits(
        client,
        () -> {
          server.enqueue(stream());
          read(client, chat().post(draining));
          return assertThat(nextCall().request().model()).contains("small");
        });
  }

  @Test
  void aCallThatRefersToAnEarlierResponseStaysWithItsServer() throws Exception {
    try (MockWebServer other = new MockWebServer()) {
      other.start(InetAddress.getLoopbackAddress(), 0);
      other.enqueue(stream());
      OkHttpClient client =
          guarded(OkHttpGuard.builder(guard).fallbackServer(other.url("/"), Headers.of()));
      String body = "{\"model\":\"m\",\"input\":\"And?\",\"previous_response_id\":\"r1\"}";

      whileOneCallWaits(
          client,
          () -> {
            server.enqueue(stream());
            read(
                client,
                chat().url(server.url("/v1/responses")).post(RequestBody.create(body, JSON)));
            return assertThat(nextCall().request().guardDecision())
                .contains(GuardDecision.ADMITTED);
          });

      assertThat(other.getRequestCount()).isZero();
    }
  }

  @Test
  void withNoFallbackTheCallIsAnsweredQueuedAndNotSent() throws Exception {
    OkHttpClient client = guarded(OkHttpGuard.builder(guard));

    whileOneCallWaits(
        client,
        () -> {
          try (Response response = client.newCall(chat().build()).execute()) {
            assertThat(response.code()).isEqualTo(503);
            assertThat(response.header("Retry-After")).isEqualTo("2");
            assertThat(response.header(OkHttpGuard.EXPECTED_WAIT_HEADER)).isEqualTo("2000");
            assertThat(nextCall().request().guardDecision()).contains(GuardDecision.QUEUED);
            return assertThat(response.body().string()).contains("\"type\":\"queued\"");
          }
        });

    assertThat(server.getRequestCount()).isEqualTo(1);
  }

  @Test
  void otherRequestsPassWhileCallsAreKeptAway() throws Exception {
    OkHttpClient client = guarded(OkHttpGuard.builder(guard));

    whileOneCallWaits(
        client,
        () -> {
          server.enqueue(new MockResponse().setBody("vector"));
          return assertThat(read(client, chat().url(server.url("/v1/files")))).isEqualTo("vector");
        });
  }

  @Test
  void aGuardInTheWrongPlaceSaysSo() throws Exception {
    OkHttpClient client =
        adapter
            .instrument(new OkHttpClient())
            .newBuilder()
            .addInterceptor(OkHttpGuard.create(guard))
            .build();

    assertThatThrownBy(() -> read(client, chat())).hasMessageContaining("must be added before");
    assertThat(nextCall().outcome()).isEqualTo(Outcome.ERROR);
  }

  @Test
  void refusesABadFallbackByName() {
    OkHttpGuard.Builder builder = OkHttpGuard.builder(guard);

    assertThatThrownBy(() -> builder.fallbackModel(" ")).hasMessageContaining("fallbackModel");
    assertThatThrownBy(() -> builder.fallbackServer(server.url("/v1"), Headers.of()))
        .hasMessageContaining("fallbackServer");
  }
}
