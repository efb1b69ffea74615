package io.llmlatency.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.compatibility.testing.ScriptedServer;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.spring.RestClientLatency;
import io.llmlatency.spring.WebClientLatency;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** A value that a Spring client never encodes is not encoded for the sake of measuring. */
class UnsentValueTest {
  private static final String CHAT_PATH = "/v1/chat/completions";
  private static final String CHAT = "{\"model\":\"m\",\"messages\":[\"Why\"]}";

  @RegisterExtension final Fixture fixture = new Fixture();

  /** Its messages can be written only once. */
  public record Chat(String model, Iterator<String> messages) {}

  enum Client {
    REST_CLIENT_ON_JDK,
    REST_CLIENT_ON_URL_CONNECTION,
    WEB_CLIENT;

    BiFunction<String, Object, String> measuredBy(LlmLatency latency) {
      if (this == WEB_CLIENT) {
        WebClient client = webClient(latency).build();
        return (url, value) ->
            client.post().uri(url).bodyValue(value).retrieve().bodyToMono(String.class).block();
      }
      RestClient client =
          restClient(
                  latency,
                  this == REST_CLIENT_ON_JDK
                      ? new JdkClientHttpRequestFactory()
                      : new SimpleClientHttpRequestFactory())
              .build();
      return (url, value) -> client.post().uri(url).body(value).retrieve().body(String.class);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRetryAfterARefusedConnectionSendsTheWholeValue(Client kind) {
    var client = kind.measuredBy(fixture.latency);
    Chat chat = new Chat("m", List.of("Why").iterator());

    CallRecord refused = refused(client, CHAT_PATH, chat);
    Task<String> retry = Task.start(() -> client.apply(fixture.server.url() + CHAT_PATH, chat));
    Conversation sent = fixture.server.accept();
    Dialect.OPENAI.serve(sent);
    retry.get();
    fixture.answeredCall();

    assertThat(sent.body()).isEqualTo(CHAT);
    assertThat(refused.outcome()).isEqualTo(Outcome.ERROR);
    assertThat(refused.request().model()).contains("m");
    assertThat(refused.request().bytes()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void anyUsualValueShowsACallAndItsModelOnAPathThatIsNotYetKnown(Client kind) {
    var client = kind.measuredBy(fixture.latency);

    for (Object body :
        List.of(
            CHAT,
            CHAT.getBytes(UTF_8),
            Map.of("model", "m", "messages", List.of("Why")),
            new Chat("m", List.of("Why").iterator()))) {
      assertThat(refused(client, "/api/chat", body).request().model()).contains("m");
    }
  }

  @Test
  void aValueThatWasEncodedForAnInterceptorStillShowsItsModel() {
    RestClient client =
        restClient(fixture.latency, new JdkClientHttpRequestFactory())
            .requestInterceptor((request, body, next) -> next.execute(request, body))
            .build();

    CallRecord refused =
        refused(
            (url, value) -> client.post().uri(url).body(value).retrieve().body(String.class),
            CHAT_PATH,
            new Chat("m", List.of("Why").iterator()));

    assertThat(refused.request().model()).contains("m");
  }

  @Test
  void cancellingWhileConnectingLeavesTheValueWhole() {
    Chat chat = new Chat("m", List.of("Why").iterator());

    webClient(fixture.latency)
        .clientConnector((method, url, writer) -> Mono.never())
        .build()
        .post()
        .uri(fixture.server.url() + CHAT_PATH)
        .bodyValue(chat)
        .retrieve()
        .toBodilessEntity()
        .subscribe()
        .dispose();

    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
    assertThat(chat.messages()).hasNext();
  }

  private CallRecord refused(BiFunction<String, Object, String> client, String path, Object body) {
    ScriptedServer down = new ScriptedServer();
    down.close();
    assertThatThrownBy(() -> client.apply(down.url() + path, body))
        .hasRootCauseInstanceOf(IOException.class);
    return fixture.call();
  }

  private static RestClient.Builder restClient(LlmLatency latency, ClientHttpRequestFactory bare) {
    return RestClient.builder().requestFactory(RestClientLatency.create(latency).instrument(bare));
  }

  private static WebClient.Builder webClient(LlmLatency latency) {
    return WebClient.builder().filter(WebClientLatency.create(latency).filter());
  }
}
