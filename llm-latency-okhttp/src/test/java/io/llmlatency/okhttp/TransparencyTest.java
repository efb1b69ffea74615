package io.llmlatency.okhttp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Usage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import okhttp3.EventListener;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import okio.Buffer;
import okio.BufferedSink;
import okio.BufferedSource;
import okio.GzipSink;
import okio.GzipSource;
import okio.HashingSink;
import okio.Okio;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The call is the same with the adapter as without, and is recorded once. */
@Timeout(60)
class TransparencyTest extends OkHttpFixture {
  @ParameterizedTest
  @CsvSource({"true,HTTP_1_1", "true,HTTP_2", "false,HTTP_1_1", "false,HTTP_2"})
  void readsAStreamOverTls(boolean alone, Protocol protocol) throws Exception {
    HeldCertificate certificate =
        new HeldCertificate.Builder().addSubjectAlternativeName(server.getHostName()).build();
    HandshakeCertificates tls =
        new HandshakeCertificates.Builder()
            .heldCertificate(certificate)
            .addTrustedCertificate(certificate.certificate())
            .build();
    server.useHttps(tls.sslSocketFactory(), false);
    server.setProtocols(Stream.of(protocol, Protocol.HTTP_1_1).distinct().toList());
    server.enqueue(stream().removeHeader("Transfer-Encoding").setBody(STREAM));
    OkHttpClient client =
        measured(
            alone,
            new OkHttpClient.Builder()
                .sslSocketFactory(tls.sslSocketFactory(), tls.trustManager()));

    try (Response response = client.newCall(chat().build()).execute()) {
      assertThat(response.protocol()).isEqualTo(protocol);
      assertThat(response.body().string()).isEqualTo(STREAM);
    }

    assertThat(server.takeRequest().getBody().readUtf8()).isEqualTo(REQUEST);
    CallRecord call = nextCall();
    assertThat(call.outcome()).isEqualTo(Outcome.OK);
    assertThat(call.request().model()).contains("m");
    assertThat(call.request().bytes()).contains((long) REQUEST.length());
    assertThat(call.reply().usage()).isEqualTo(Usage.of(7, 2));
    assertThat(call.timeline().sent()).isPresent();
    assertThat(call.timeline().tls().isPresent()).isEqualTo(!alone);
    assertThat(call.flags().contains(Flag.NETWORK_PARTIAL)).isEqualTo(alone);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readsGzipWhoeverAskedForIt(boolean callerAsks) throws Exception {
    Buffer zipped = new Buffer();
    try (BufferedSink sink = Okio.buffer(new GzipSink(zipped))) {
      sink.writeUtf8(STREAM);
    }
    server.enqueue(stream().setHeader("Content-Encoding", "gzip").setChunkedBody(zipped, 11));
    Request request = (callerAsks ? chat().header("Accept-Encoding", "gzip") : chat()).build();

    try (Response response = adapter.instrument(new OkHttpClient()).newCall(request).execute()) {
      BufferedSource body = response.body().source();
      assertThat((callerAsks ? Okio.buffer(new GzipSource(body)) : body).readUtf8())
          .isEqualTo(STREAM);
    }

    assertThat(nextCall().reply().usage()).isEqualTo(Usage.of(7, 2));
  }

  @ParameterizedTest
  @CsvSource({"true,true", "true,false", "false,true", "false,false"})
  void writesAStreamedBodyOnceWhetherOrNotItSaysSo(boolean alone, boolean saysOneShot)
      throws Exception {
    InputStream once = new ByteArrayInputStream(REQUEST.getBytes(UTF_8));
    RequestBody body =
        new RequestBody() {
          @Override
          public MediaType contentType() {
            return JSON;
          }

          @Override
          public boolean isOneShot() {
            return saysOneShot;
          }

          @Override
          public void writeTo(BufferedSink sink) throws IOException {
            sink.writeAll(Okio.source(once));
          }
        };
    server.enqueue(stream());

    read(measured(alone, new OkHttpClient.Builder()), chat().post(body));

    assertThat(server.takeRequest().getBody().readUtf8()).isEqualTo(REQUEST);
    CallRequest request = nextCall().request();
    assertThat(request.model()).contains("m");
    assertThat(request.maxTokens()).contains(9L);
  }

  @Test
  void keepsTheUsersInterceptorsAndEveryEventOfTheirListener() throws Exception {
    List<String> bare = eventsOf(UnaryOperator.identity());

    assertThat(eventsOf(adapter::instrument))
        .isEqualTo(bare)
        .contains("interceptor", "connectEnd", "callEnd");
    assertThat(nextCall().outcome()).isEqualTo(Outcome.OK);
  }

  private List<String> eventsOf(UnaryOperator<OkHttpClient> change) throws IOException {
    List<String> events = new CopyOnWriteArrayList<>();
    EventListener listener =
        mock(
            EventListener.class,
            invocation -> {
              events.add(invocation.getMethod().getName());
              return null;
            });
    Interceptor interceptor =
        chain -> {
          events.add("interceptor");
          return chain.proceed(chain.request());
        };
    server.enqueue(stream());
    read(
        change.apply(
            new OkHttpClient.Builder().eventListener(listener).addInterceptor(interceptor).build()),
        chat());
    return events;
  }

  @Test
  void otherTrafficPassesUnrecordedButLosesTheControlHeaders() throws Exception {
    server.enqueue(new MockResponse().setBody("list"));
    server.enqueue(new MockResponse().setBody("vector"));
    OkHttpClient client = adapter.instrument(new OkHttpClient());

    assertThat(read(client, chat().get().header(LlmLatency.SCENARIO_HEADER, "x")))
        .isEqualTo("list");
    assertThat(
            read(
                client,
                chat().url(server.url("/v1/embeddings")).header(LlmLatency.CALL_HEADER, "x")))
        .isEqualTo("vector");

    assertThat(server.takeRequest().getHeader(LlmLatency.SCENARIO_HEADER)).isNull();
    assertThat(server.takeRequest().getHeader(LlmLatency.CALL_HEADER)).isNull();
  }

  @Test
  void aHeaderOutranksTheAdaptersScenario() throws Exception {
    server.enqueue(stream());
    server.enqueue(stream());
    OkHttpClient client =
        OkHttpLatency.builder(latency).scenario("chat").build().instrument(new OkHttpClient());

    read(client, chat().header(LlmLatency.SCENARIO_HEADER, "long-document"));
    read(client, chat());

    assertThat(server.takeRequest().getHeader(LlmLatency.SCENARIO_HEADER)).isNull();
    assertThat(nextCall().request().scenario()).isEqualTo("long-document");
    assertThat(nextCall().request().scenario()).isEqualTo("chat");
  }

  @Test
  void measuringTwiceRecordsOnce() throws Exception {
    server.enqueue(stream());
    OkHttpClient twice =
        OkHttpLatency.builder(latency)
            .scenario("later")
            .build()
            .instrument(adapter.instrument(new OkHttpClient()));

    read(twice.newBuilder().addInterceptor(adapter.interceptor()).build(), chat());

    CallRecord call = nextCall();
    assertThat(call.request().scenario()).isEqualTo("later");
    assertThat(call.request().attempt()).isEqualTo(1);
  }

  @Test
  void theResponseShowsTheCallersOwnBody() throws Exception {
    server.enqueue(stream());
    Request request = chat().build();

    try (Response response = adapter.instrument(new OkHttpClient()).newCall(request).execute()) {
      assertThat(response.request().body()).isSameAs(request.body());
    }

    assertThat(nextCall().outcome()).isEqualTo(Outcome.CANCELLED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLaterInterceptorThatReadsTheBodyMakesNoRetry(boolean alone) throws Exception {
    server.enqueue(stream());
    Interceptor signer =
        chain -> {
          chain.request().body().writeTo(new Buffer());
          chain.request().body().writeTo(Okio.buffer(HashingSink.sha256(Okio.blackhole())));
          return chain.proceed(chain.request());
        };

    read(
        measured(alone, new OkHttpClient.Builder()).newBuilder().addInterceptor(signer).build(),
        chat());

    assertThat(nextCall().request().attempt()).isEqualTo(1);
  }

  @Test
  void eachTryOfARetryingInterceptorIsANumberedCall() throws Exception {
    server.enqueue(new MockResponse().setResponseCode(429));
    server.enqueue(stream());
    Interceptor retry =
        chain -> {
          chain.proceed(chain.request()).close();
          return chain.proceed(chain.request());
        };

    read(adapter.instrument(new OkHttpClient.Builder().addInterceptor(retry).build()), chat());

    assertThat(List.of(nextCall(), nextCall()))
        .extracting(call -> call.request().attempt() + " " + call.outcome())
        .containsExactly("1 ERROR", "2 OK");
  }
}
