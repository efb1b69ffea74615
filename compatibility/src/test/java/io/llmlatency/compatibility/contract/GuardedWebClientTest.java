package io.llmlatency.compatibility.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.Phase;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.spring.WebClientLatency;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/** A guard that admits every call must keep the whole contract. */
class GuardedWebClientTest extends WebClientTest {
  @Override
  HttpGuard guard(LlmLatency latency) {
    return HttpGuard.builder(QueueGuard.builder(latency).maxWaiting(10_000).build()).build();
  }

  /**
   * Measuring starts only when the body is written, which must not make connecting the client's.
   */
  @Test
  void theWaitForAConnectionIsNetworkTime() {
    WebClient client =
        WebClient.builder()
            .filter(WebClientLatency.create(fixture.latency).filter(guard(fixture.latency)))
            .clientConnector(
                new ReactorClientHttpConnector(
                    HttpClient.newConnection().doOnConnected(connection -> fixture.at(300))))
            .build();
    var answer =
        client
            .post()
            .uri(fixture.server.url() + RawCaller.CHAT_PATH)
            .bodyValue(RawCaller.CHAT)
            .retrieve()
            .bodyToMono(String.class)
            .toFuture();
    dialect.serve(fixture.server.accept());
    answer.join();

    assertThat(fixture.answeredCall().phases())
        .containsEntry(Phase.CLIENT, Duration.ZERO)
        .containsEntry(Phase.NETWORK, Duration.ofMillis(300));
  }

  @Test
  void aLaterFiltersHeaderIsSentOnceWithACallThatIsMovedOrSentAgain() {
    QueueGuard queue = QueueGuard.builder(fixture.latency).maxWaiting(1).build();
    HttpGuard guard = HttpGuard.builder(queue).fallbackModel("tiny").build();
    List<List<String>> keys = new CopyOnWriteArrayList<>();
    Mono<String> call =
        WebClient.builder()
            .filter(WebClientLatency.create(fixture.latency).filter(guard))
            .filter(
                (request, next) -> {
                  ClientRequest keyed = ClientRequest.from(request).header("Key", "dummy").build();
                  keys.add(keyed.headers().get("Key"));
                  return next.exchange(keyed);
                })
            .build()
            .post()
            .uri(fixture.server.url() + "/openai/deployments/m/chat/completions")
            .bodyValue(RawCaller.CHAT)
            .retrieve()
            .bodyToMono(String.class);

    var waiting = call.toFuture();
    var held = fixture.server.accept();
    var diverted = call.toFuture();
    fixture.server.accept().reply(404, "{}");
    fixture.call();
    dialect.serve(fixture.server.accept());
    diverted.join();
    fixture.call();
    dialect.serve(held);
    waiting.join();
    fixture.call();

    assertThat(keys).hasSize(4).containsOnly(List.of("dummy"));
  }
}
