package io.llmlatency.compatibility.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Reply;
import io.llmlatency.jdk.JdkLatency;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;

/** The contract for one way of sending with the JDK's client. */
@Tag("jdk")
abstract class JdkContract extends RawClientContract {
  abstract HttpClient.Version version();

  abstract HttpResponse<InputStream> send(HttpClient client, HttpRequest request) throws Exception;

  @Override
  Optional<Duration> configuredTimeout(ClientTimeouts timeouts) {
    return Runtime.version().feature() < 26 ? timeouts.headers() : timeouts.total();
  }

  @Override
  Caller connect(Caller.Settings settings) {
    HttpClient base = settings.jdkClient(version());
    HttpClient client =
        settings.latency() == null ? base : JdkLatency.create(settings.latency()).instrument(base);
    return new RawCaller(settings) {
      @Override
      Reply post(String path, Map<String, String> headers, String body) throws Exception {
        HttpRequest.Builder request =
            HttpRequest.newBuilder(URI.create(settings.url() + path))
                .timeout(settings.timeout())
                .POST(BodyPublishers.ofString(body));
        headers.forEach(request::header);
        HttpResponse<InputStream> response = send(client, request.build());
        assertThat(response.version()).isEqualTo(version());
        return new Reply(response.statusCode(), response.body(), response.body());
      }

      @Override
      public void close() {}
    };
  }
}
