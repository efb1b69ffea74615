package io.llmlatency.compatibility.contract;

import io.llmlatency.call.CallRecord;
import io.llmlatency.spring.WebClientLatency;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.util.Map;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class WebClientTest extends RawClientContract {
  /** The connection holds on to the subscriber, so only shutdown shows that nobody else does. */
  @Override
  CallRecord droppedCall() {
    fixture.latency.close();
    return fixture.call();
  }

  @Override
  Caller connect(Caller.Settings settings) {
    JdkClientHttpConnector connector =
        new JdkClientHttpConnector(
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    connector.setReadTimeout(settings.timeout());
    WebClient.Builder builder =
        WebClient.builder()
            .baseUrl(settings.url())
            .clientConnector(connector)
            // Spring shows no timeout, so the adapter knows only what an SDK would announce.
            .defaultHeader("X-Stainless-Timeout", Long.toString(settings.timeout().toSeconds()));
    if (settings.latency() != null) {
      WebClientLatency adapter = WebClientLatency.create(settings.latency());
      builder.filter(adapter.filter()).filter(adapter.filter()); // Twice is still one call.
    }
    WebClient client = builder.build();
    return new RawCaller(settings) {
      @Override
      Reply post(String path, Map<String, String> headers, String body) {
        ResponseEntity<Flux<DataBuffer>> response =
            client
                .post()
                .uri(path)
                .headers(all -> headers.forEach(all::set))
                .bodyValue(body)
                .retrieve()
                .onStatus(status -> true, any -> Mono.empty())
                .toEntityFlux(DataBuffer.class)
                .block();
        InputStream answer = DataBufferUtils.subscriberInputStream(response.getBody(), 1);
        return new Reply(response.getStatusCode().value(), answer, answer);
      }

      @Override
      public void close() {}
    };
  }
}
