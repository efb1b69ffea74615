package io.llmlatency.compatibility.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.Phase;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.spring.WebClientLatency;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.client.WebClient;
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
}
