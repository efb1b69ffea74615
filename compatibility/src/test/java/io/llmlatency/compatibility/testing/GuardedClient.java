package io.llmlatency.compatibility.testing;

import io.llmlatency.LlmLatency;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.okhttp.OkHttpGuard;
import io.llmlatency.okhttp.OkHttpLatency;
import io.llmlatency.spring.RestClientLatency;
import io.llmlatency.spring.WebClientLatency;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.Map;
import okhttp3.Headers;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** Each client that takes a guard. Its adapter gives calls the scenario {@code chat}. */
public enum GuardedClient {
  OKHTTP {
    @Override
    public Poster under(QueueGuard guard, String fallbackModel) {
      OkHttpClient client = okHttp(guard, fallbackModel);
      return (url, headers, body) -> {
        Request request =
            new Request.Builder()
                .url(url)
                .headers(Headers.of(headers))
                .post(RequestBody.create(body, MediaType.get("application/json")))
                .build();
        try (Response response = client.newCall(request).execute()) {
          if (!response.isSuccessful()) {
            throw new IOException(response.body().string());
          }
          return response.body().string();
        }
      };
    }
  },

  REST_CLIENT {
    @Override
    public Poster under(QueueGuard guard, String fallbackModel) {
      RestClient client = restClient(guard, fallbackModel);
      return (url, headers, body) ->
          client
              .post()
              .uri(URI.create(url))
              .headers(all -> headers.forEach(all::set))
              .body(body)
              .retrieve()
              .body(String.class);
    }
  },

  WEB_CLIENT {
    @Override
    public Poster under(QueueGuard guard, String fallbackModel) {
      return poster(webClient(guard, fallbackModel, new ReactorClientHttpConnector()));
    }
  },

  /** Unlike Reactor Netty, this connector takes the body before it connects. */
  WEB_CLIENT_ON_JDK {
    @Override
    public Poster under(QueueGuard guard, String fallbackModel) {
      return poster(webClient(guard, fallbackModel, new JdkClientHttpConnector(http1())));
    }
  };

  /** Returns the whole answer, or throws. */
  public interface Poster {
    String post(String url, Map<String, String> headers, String body) throws Exception;
  }

  public abstract Poster under(QueueGuard guard, String fallbackModel);

  public static OkHttpClient okHttp(QueueGuard guard, String fallbackModel) {
    OkHttpGuard.Builder interceptor = OkHttpGuard.builder(guard);
    if (fallbackModel != null) {
      interceptor.fallbackModel(fallbackModel);
    }
    return OkHttpLatency.builder(guard.latency())
        .scenario("chat")
        .build()
        .instrument(
            new OkHttpClient.Builder()
                .readTimeout(Await.PATIENCE)
                .addInterceptor(interceptor.build())
                .build());
  }

  public static RestClient restClient(QueueGuard guard, String fallbackModel) {
    RestClientLatency adapter = RestClientLatency.builder(guard.latency()).scenario("chat").build();
    return RestClient.builder()
        .requestFactory(
            adapter.instrument(new JdkClientHttpRequestFactory(http1()), guard, fallbackModel))
        .build();
  }

  public static WebClient webClient(
      QueueGuard guard, String fallbackModel, ClientHttpConnector connector) {
    LlmLatency latency = guard.latency();
    WebClientLatency adapter = WebClientLatency.builder(latency).scenario("chat").build();
    WebClient.Builder builder = WebClient.builder().clientConnector(connector);
    return builder.filter(adapter.filter(builder, guard, fallbackModel)).build();
  }

  private static Poster poster(WebClient client) {
    return (url, headers, body) ->
        client
            .post()
            .uri(URI.create(url))
            .headers(all -> headers.forEach(all::set))
            .bodyValue(body)
            .retrieve()
            .bodyToMono(String.class)
            .block();
  }

  private static HttpClient http1() {
    return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  }
}
