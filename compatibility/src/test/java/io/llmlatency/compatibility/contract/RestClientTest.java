package io.llmlatency.compatibility.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.spring.RestClientLatency;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.client.AbstractClientHttpRequest;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

class RestClientTest extends RawClientContract {
  @Test
  void aHeaderThatTheFactorySetsIsReplacedAndNotRepeated() {
    ClientHttpRequestFactory withDefaults =
        (uri, method) -> {
          ClientHttpRequest request =
              new SimpleClientHttpRequestFactory().createRequest(uri, method);
          request.getHeaders().setContentType(MediaType.APPLICATION_JSON);
          request.getHeaders().set("Tenant", "default");
          return request;
        };

    chatThrough(
        measured(withDefaults)
            .requestInitializer(request -> request.getHeaders().set("Tenant", "own")));

    assertThat(server.headers())
        .containsEntry("Content-Type", "application/json")
        .containsEntry("Tenant", "own");
  }

  @Test
  void anInterceptorMayRewindABufferedResponseAndReadItAgain() {
    chatThrough(
        measured(new BufferingClientHttpRequestFactory(new SimpleClientHttpRequestFactory()))
            .requestInterceptor(
                (request, body, next) -> {
                  ClientHttpResponse response = next.execute(request, body);
                  InputStream start = response.getBody();
                  start.mark(20);
                  assertThat(start.readNBytes(20)).hasSize(20);
                  start.reset();
                  return response;
                }));
  }

  @Test
  void theUploadOfABodyThatIsWrittenAtOnceIsNetworkTime() {
    byte[] body = ("{\"model\":\"m\",\"input\":\"" + "x".repeat(999_000) + "\"}").getBytes(UTF_8);
    ClientHttpRequestFactory slowLink =
        (uri, method) ->
            new AbstractClientHttpRequest() {
              @Override
              protected OutputStream getBodyInternal(HttpHeaders headers) {
                return new ByteArrayOutputStream() {
                  @Override
                  public synchronized void write(byte[] bytes, int offset, int length) {
                    super.write(bytes, offset, length);
                    fixture.at(size() / 1_000);
                  }
                };
              }

              @Override
              protected ClientHttpResponse executeInternal(HttpHeaders headers) throws IOException {
                throw new IOException("no answer");
              }

              @Override
              public HttpMethod getMethod() {
                return method;
              }

              @Override
              public URI getURI() {
                return uri;
              }
            };
    RestClient.RequestBodySpec request =
        measured(slowLink).build().post().uri("http://my_service/v1/chat/completions").body(body);

    assertThatThrownBy(() -> request.retrieve().toBodilessEntity())
        .hasMessageContaining("no answer");
    CallRecord call = fixture.call();
    assertThat(call.timeline().sent().orElseThrow()).isGreaterThan(Duration.ofMillis(990));
    assertThat(call.request().endpoint()).contains("my_service:80");
  }

  private RestClient.Builder measured(ClientHttpRequestFactory factory) {
    return RestClient.builder()
        .baseUrl(fixture.server.url())
        .requestFactory(RestClientLatency.create(fixture.latency).instrument(factory));
  }

  private void chatThrough(RestClient.Builder builder) {
    RestClient.RequestBodySpec request =
        builder.build().post().uri(RawCaller.CHAT_PATH).body(RawCaller.CHAT);
    Task<byte[]> answer = Task.start(() -> request.retrieve().body(byte[].class));
    server = fixture.server.accept();
    dialect.serve(server);

    assertThat(answer.get()).isEqualTo(dialect.answer());
    fixture.answeredCall();
  }

  /** Returns the guard of the contract's caller, or null. */
  HttpGuard guard(LlmLatency latency) {
    return null;
  }

  @Override
  Caller connect(Caller.Settings settings) {
    JdkClientHttpRequestFactory bare =
        new JdkClientHttpRequestFactory(settings.jdkClient(HttpClient.Version.HTTP_1_1));
    // Its timer would keep a dropped response reachable.
    if (!settings.timeout().equals(LONG_TIMEOUT)) {
      bare.setReadTimeout(settings.timeout());
    }
    ClientHttpRequestFactory factory = bare;
    if (settings.latency() != null) {
      RestClientLatency adapter = RestClientLatency.create(settings.latency());
      HttpGuard guard = guard(settings.latency());
      factory = adapter.instrument(bare); // Twice is still one call.
      factory = guard == null ? adapter.instrument(factory) : adapter.instrument(factory, guard);
    }
    RestClient client =
        RestClient.builder()
            .baseUrl(settings.url())
            .requestFactory(factory)
            // Spring shows no timeout, so the adapter knows only what an SDK would announce.
            .defaultHeader("X-Stainless-Timeout", Long.toString(settings.timeout().toSeconds()))
            .build();
    return new RawCaller(settings) {
      @Override
      Reply post(String path, Map<String, String> headers, String body) {
        return client
            .post()
            .uri(path)
            .headers(all -> headers.forEach(all::set))
            .body(body)
            .exchange(
                (request, response) -> {
                  InputStream answer = response.getBody();
                  return new Reply(response.getStatusCode().value(), answer, answer);
                },
                /* close= */ false);
      }

      @Override
      public void close() {}
    };
  }
}
