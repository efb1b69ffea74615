package io.llmlatency.compatibility.contract;

import io.llmlatency.spring.RestClientLatency;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.util.Map;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

class RestClientTest extends RawClientContract {
  @Override
  Caller connect(Caller.Settings settings) {
    JdkClientHttpRequestFactory bare =
        new JdkClientHttpRequestFactory(
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    // Its timer would keep a dropped response reachable.
    if (!settings.timeout().equals(LONG_TIMEOUT)) {
      bare.setReadTimeout(settings.timeout());
    }
    ClientHttpRequestFactory factory = bare;
    if (settings.latency() != null) {
      RestClientLatency adapter = RestClientLatency.create(settings.latency());
      factory = adapter.instrument(adapter.instrument(bare)); // Twice is still one call.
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
